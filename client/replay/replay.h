#ifndef OPTGYM_CLIENT_REPLAY_REPLAY_H_
#define OPTGYM_CLIENT_REPLAY_REPLAY_H_

#include <string>

#include "client/connection/connection.h"
#include "client/replay/episode_file.h"

namespace optgym {

// Plays an episode again, and gives a verdict that starts with one of these words:
// - "valid": its rewards and last state are as recorded, and its program, if it can be run, is
// right;
// - "corrected": the same, but for measurements that the release which recorded it got wrong;
// - "unverified": something could not be checked.
// An episode that differs, or makes a wrong program, fails with REPLAY_DIVERGED.
Result<std::string> Replay(const Connection& connection, const EpisodeFile& episode);

}  // namespace optgym

#endif  // OPTGYM_CLIENT_REPLAY_REPLAY_H_
