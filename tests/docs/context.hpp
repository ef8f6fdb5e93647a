#pragma once

#include <iostream>
#include <sympost/sympost.hpp>

// What the docs' fragments take as given.
extern const sympost::Dataset data;
extern const sympost::Posterior posterior;
extern const sympost::Grammar<std::string> grammar;
extern const Eigen::MatrixXd x;
extern const Eigen::VectorXd y;
double fitness(const std::vector<std::string>& phenotype);
