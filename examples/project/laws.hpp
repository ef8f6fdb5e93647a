#pragma once

#include <sympost/model/dataset.hpp>
#include <sympost/posterior/posterior.hpp>

sympost::Posterior find_laws(const sympost::Dataset& data, std::uint64_t evaluations);
