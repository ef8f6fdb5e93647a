#pragma once

#include <sympost/api.hpp>

/// A fit in which an engine compiled here takes turns with the library's.
sympost::Posterior fit_by_turns(const sympost::Dataset& data);
