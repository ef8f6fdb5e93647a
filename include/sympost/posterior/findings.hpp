#pragma once

#include <array>
#include <sympost/posterior/ledger.hpp>
#include <sympost/posterior/run_record.hpp>

namespace sympost {

/// What a search hands to the posterior: the ledgers of two groups of islands that exchanged
/// nothing.
struct Findings {
  std::array<Ledger, 2> groups;
  RunRecord run;
};

}  // namespace sympost
