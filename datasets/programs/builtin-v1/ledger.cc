// Bank transactions that throw exceptions and roll back as the stack unwinds.
#include <array>
#include <exception>
#include <numeric>
#include <stdexcept>

#include "harness.h"

namespace {

constexpr int kAccounts = 64;
constexpr int64_t kOpeningBalance = 1000;

struct Overdraft : std::runtime_error {
  explicit Overdraft(int64_t amount) : std::runtime_error("overdraft"), shortfall(amount) {}
  int64_t shortfall;
};

// Adds to a balance, and takes that back if an exception leaves its scope.
class Posting {
 public:
  Posting(int64_t& balance, int64_t amount) : balance_(balance), amount_(amount) {
    if (balance + amount < 0) throw Overdraft(-(balance + amount));
    balance += amount;
  }
  Posting(const Posting&) = delete;
  Posting& operator=(const Posting&) = delete;
  ~Posting() {
    if (std::uncaught_exceptions() > 0) balance_ -= amount_;
  }

 private:
  int64_t& balance_;
  int64_t amount_;
};

class Ledger {
 public:
  Ledger() { balances_.fill(kOpeningBalance); }

  // Makes `transfers` random transfers: all of them or none.
  void Transact(Rng* rng, int transfers) {
    if (transfers == 0) return;
    int64_t amount = rng_below(rng, 120);
    Posting debit(balances_.at(rng_below(rng, kAccounts)), -amount);
    int payee = rng_below(rng, 200) == 0 ? kAccounts : rng_below(rng, kAccounts);
    Posting credit(balances_.at(payee), amount);
    Transact(rng, transfers - 1);
  }

  int64_t Total() const { return std::accumulate(balances_.begin(), balances_.end(), int64_t{0}); }

  uint64_t Checksum() const {
    return std::accumulate(balances_.begin(), balances_.end(), uint64_t{0}, mix);
  }

 private:
  std::array<int64_t, kAccounts> balances_;
};

// Retries an overdrawn transaction at half the size, and rethrows once it cannot shrink.
void TransactWithRetries(Ledger& ledger, Rng* rng, int transfers) {
  for (;; transfers /= 2) {
    try {
      ledger.Transact(rng, transfers);
      return;
    } catch (const Overdraft&) {
      if (transfers < 4) throw;
    }
  }
}

}  // namespace

int main(int argc, char** argv) {
  int scale = parse_scale(argc, argv);
  Rng rng;
  rng_init(&rng);
  Ledger ledger;
  uint64_t shortfalls = 0;
  uint64_t unknown_payees = 0;
  for (int i = 0; i < 1000 * scale; i++) {
    try {
      TransactWithRetries(ledger, &rng, 1 + rng_below(&rng, 8));
    } catch (const Overdraft& error) {
      shortfalls += error.shortfall;
    } catch (const std::logic_error&) {
      unknown_payees++;
    }
    check(ledger.Total() == kAccounts * kOpeningBalance, "money is conserved");
  }
  report("shortfalls", shortfalls);
  report("unknown-payees", unknown_payees);
  report("checksum", ledger.Checksum());
  return 0;
}
