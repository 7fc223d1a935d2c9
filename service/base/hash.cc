#include "service/base/hash.h"

#include <xxhash.h>

namespace optgym {

Hash& Hash::Add(std::string_view bytes) { return Add(XXH3_64bits(bytes.data(), bytes.size())); }

}  // namespace optgym
