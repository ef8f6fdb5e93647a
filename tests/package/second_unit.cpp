#include "second_unit.hpp"

#include <sympost/core/random.hpp>

double first_draw(unsigned seed) { return sympost::Random(seed).normal(); }
