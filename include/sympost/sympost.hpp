#pragma once

// Everything but `search/mpi.hpp`, which needs MPI, and `io/npy.hpp`, which adds xtensor. A program
// that uses one part compiles much faster with that part's header.
#include <sympost/api.hpp>
#include <sympost/evolution/evolve.hpp>
#include <sympost/fit.hpp>
#include <sympost/gaussian_process/combined_kernels.hpp>
#include <sympost/gaussian_process/expected_improvement.hpp>
#include <sympost/grammar/bnf.hpp>
#include <sympost/grammar/masker.hpp>
#include <sympost/io/export/latex.hpp>
#include <sympost/io/export/rounding.hpp>
#include <sympost/io/report/system_wording.hpp>
#include <sympost/io/report/wording.hpp>
#include <sympost/io/svg.hpp>
#include <sympost/latent_map.hpp>
#include <sympost/mcmc/diagnostics.hpp>
#include <sympost/mcmc/gphmc.hpp>
#include <sympost/mcmc/hmc.hpp>
#include <sympost/posterior/score.hpp>
#include <sympost/search/enumeration.hpp>
#include <sympost/search/ge.hpp>
#include <sympost/search/genetic.hpp>
#include <sympost/search/prior_sampling.hpp>
#include <sympost/search/sindy.hpp>
