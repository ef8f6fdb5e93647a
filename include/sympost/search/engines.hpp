#pragma once

// The standard assemblies of engines.
#include <sympost/search/engines/declarations.hpp>
#include <sympost/search/latent.hpp>

#ifndef SYMPOST_COMPILED
#include <sympost/search/engines/assemblies.hpp>
#endif
