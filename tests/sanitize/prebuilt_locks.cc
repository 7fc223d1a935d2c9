// Shows TSan how the prebuilt gRPC hands a call from one thread to the next, by standing in front
// of its batches and of Abseil's locks. Each hand-over would otherwise look like a race.

#include <dlfcn.h>
#include <sanitizer/tsan_interface.h>

#include <cstddef>
#include <cstdint>

// Update the version in these symbols with environment.yml.
#define ABSL(rest) "_ZN4absl12lts_20260107" rest
#define LOCK ABSL("5Mutex4lockEv")
#define LOCK_SHARED ABSL("5Mutex11lock_sharedEv")
#define TRY_LOCK ABSL("5Mutex8try_lockEv")
#define UNLOCK ABSL("5Mutex6unlockEv")
#define UNLOCK_SHARED ABSL("5Mutex13unlock_sharedEv")
#define WAIT ABSL("7CondVar10WaitCommonEPNS0_5MutexENS0_24synchronization_internal13KernelTimeoutE")
#define START_BATCH "grpc_call_start_batch"
#define END_BATCH                                                                             \
  "_Z14grpc_cq_end_opP21grpc_completion_queuePvN4absl12lts_202601076StatusEPFvS1_P18grpc_cq_" \
  "completionES1_S6_b"

namespace optgym {
namespace {

template <typename Function>
Function* Real(Function* /*ours*/, const char* symbol) {
  return reinterpret_cast<Function*>(dlsym(RTLD_NEXT, symbol));
}

}  // namespace

// NOLINTBEGIN(misc-use-internal-linkage): the libraries call these.
void Lock(void* mutex) asm(LOCK);
void Lock(void* mutex) {
  static auto* const real = Real(Lock, LOCK);
  real(mutex);
  __tsan_acquire(mutex);
}

void LockShared(void* mutex) asm(LOCK_SHARED);
void LockShared(void* mutex) {
  static auto* const real = Real(LockShared, LOCK_SHARED);
  real(mutex);
  __tsan_acquire(mutex);
}

bool TryLock(void* mutex) asm(TRY_LOCK);
bool TryLock(void* mutex) {
  static auto* const real = Real(TryLock, TRY_LOCK);
  if (!real(mutex)) return false;
  __tsan_acquire(mutex);
  return true;
}

void Unlock(void* mutex) asm(UNLOCK);
void Unlock(void* mutex) {
  static auto* const real = Real(Unlock, UNLOCK);
  __tsan_release(mutex);
  real(mutex);
}

void UnlockShared(void* mutex) asm(UNLOCK_SHARED);
void UnlockShared(void* mutex) {
  static auto* const real = Real(UnlockShared, UNLOCK_SHARED);
  __tsan_release(mutex);
  real(mutex);
}

bool Wait(void* condition, void* mutex, uint64_t timeout) asm(WAIT);
bool Wait(void* condition, void* mutex, uint64_t timeout) {
  static auto* const real = Real(Wait, WAIT);
  __tsan_release(mutex);
  const bool timed_out = real(condition, mutex, timeout);
  __tsan_acquire(mutex);
  return timed_out;
}

// Between these two, gRPC may hand the work on through atomics alone.
int StartBatch(void* call, void* operations, size_t count, void* tag,
               void* reserved) asm(START_BATCH);
int StartBatch(void* call, void* operations, size_t count, void* tag, void* reserved) {
  static auto* const real = Real(StartBatch, START_BATCH);
  __tsan_release(tag);
  return real(call, operations, count, tag, reserved);
}

void EndBatch(void* queue, void* tag, void* status, void* done, void* argument, void* storage,
              bool internal) asm(END_BATCH);
void EndBatch(void* queue, void* tag, void* status, void* done, void* argument, void* storage,
              bool internal) {
  static auto* const real = Real(EndBatch, END_BATCH);
  __tsan_acquire(tag);
  real(queue, tag, status, done, argument, storage, internal);
}

// Under TSan the header calls this, which a release build of the library lacks.
void Destroy(void* mutex) asm(ABSL("5Mutex4DtorEv"));
void Destroy(void* /*mutex*/) {}
// NOLINTEND(misc-use-internal-linkage)

}  // namespace optgym
