#pragma once

// All that it takes to write an engine.
#include <sympost/search/any_engine.hpp>
#include <sympost/search/island.hpp>
