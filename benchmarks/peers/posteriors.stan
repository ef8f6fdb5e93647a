// The posteriors of ../problems/posteriors.hpp, as one program so that it is compiled once.
data {
  int which;
  int D;
  int N;
  int K;
  matrix[N, K] inputs;
  vector[N] y;
  real noise;
  vector[D] low;
  vector[D] high;
}
transformed data {
  vector[N] x = inputs[:, 1];
  array[N] int outcomes = to_int(to_array_1d(y));
}
parameters {
  vector<lower=low, upper=high>[D] b;
}
model {
  if (which == 1) { // x holds the standard errors
    real tau = exp(b[2]);
    b[1] ~ normal(0, 5);
    target += cauchy_lupdf(tau | 0, 5) + b[2];
    b[3:] ~ std_normal();
    y ~ normal(b[1] + tau * b[3:], x);
  } else if (which == 2) {
    b[1] ~ normal(0, 3);
    b[2:] ~ normal(0, exp(b[1] / 2));
  } else if (which == 3) {
    b ~ normal(0, 5);
    outcomes ~ bernoulli_logit_glm(inputs, 0, b);
  } else if (which == 4) { // x holds the scales
    vector[D] z = b ./ x;
    z[1] ~ std_normal();
    z[2:] ~ normal(0.9 * z[:D - 1], sqrt(0.19));
  } else if (which == 5) {
    y ~ normal(b[1] * (1 - exp(-b[2] * x)), noise);
  } else if (which == 6) {
    y ~ normal(b[1] * exp(b[2] ./ (x + b[3])), noise);
  } else if (which == 7) {
    b[2] ~ lognormal(-1, 1);
    y ~ normal(b[1] * (1 - exp(-b[2] * x)), noise);
  } else if (which == 8) {
    b[1] ~ std_normal();
    b[2] ~ normal(0.5 * (square(b[1]) - 1), 0.5);
  } else {
    target += -0.5 * (10 + D) * log1p(dot_self(b) / 10);
  }
}
