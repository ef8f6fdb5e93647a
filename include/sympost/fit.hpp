#pragma once

// A fit, and the parts from which it is assembled.
#include <sympost/api/declarations.hpp>
#include <sympost/model/arrays.hpp>
#include <sympost/model/auto_noise.hpp>
#include <sympost/model/shapes.hpp>
#include <sympost/posterior/make_posterior.hpp>
#include <sympost/search/engines.hpp>
#include <sympost/search/search.hpp>

#ifndef SYMPOST_COMPILED
#include <sympost/api/problem.hpp>
#include <sympost/api/run.hpp>
#endif
