// A network of your own from the library's layers: it reads a string of brackets and says whether
// they balance. The strings are simulated.
#include <algorithm>
#include <exception>
#include <iostream>
#include <sympost/nn/adam.hpp>
#include <sympost/nn/losses.hpp>
#include <sympost/nn/recurrent.hpp>
#include <vector>

namespace {

namespace nn = sympost::nn;

struct Batch {
  std::vector<std::vector<int>> strings;  // 0 opens and 1 closes; the longest string comes first
  std::vector<int> balanced;
};

Batch draw_batch(int size, sympost::Random& random) {
  Batch batch;
  for (int i = 0; i < size; ++i) {
    std::vector<int> string(12 - (2 * (5 * i / size)));
    std::fill_n(string.begin(), string.size() / 2, 1);
    random.shuffle(string);
    int depth = 0;
    int lowest = 0;
    for (const int bracket : string) {
      depth += bracket == 0 ? 1 : -1;
      lowest = std::min(lowest, depth);
    }
    batch.strings.push_back(string);
    batch.balanced.push_back(lowest == 0 ? 1 : 0);
  }
  return batch;
}

struct Network {
  nn::Layout layout;
  nn::Embedding embedding{layout, 2, 4};
  nn::GRU reader{layout, 4, 16};
  nn::Dense classifier{layout, 16, 2};

  nn::Variable<float> logits(nn::Tape<float>& tape, const Batch& batch) const {
    std::vector<int> lengths;
    lengths.reserve(batch.strings.size());
    for (const auto& string : batch.strings) lengths.push_back(static_cast<int>(string.size()));
    const nn::Packing packing(lengths);
    const auto symbols = packing.pack([&](int i, int step) { return batch.strings[i][step]; });
    const auto states = reader(embedding(tape, symbols), packing);
    return classifier(nn::gather(states, packing.last_columns()));
  }
};

}  // namespace

int main() try {
  sympost::Random random(1);
  const Network network;
  nn::Vector<float> weights = network.layout.initial_weights(random);
  nn::Vector<float> gradient;
  nn::Adam adam(weights.size(), {.max_gradient_norm = 10});
  nn::Tape<float> tape;

  for (int step = 0; step < 500; ++step) {
    const Batch batch = draw_batch(32, random);
    tape.start(weights, gradient);
    tape.backward(nn::cross_entropy(network.logits(tape, batch), batch.balanced));
    adam.step(weights, gradient, 0.01);
  }

  const Batch test = draw_batch(1000, random);
  tape.start(weights);
  const auto logits = network.logits(tape, test).value();
  int right = 0;
  for (int i = 0; i < logits.cols(); ++i) {
    if ((logits(1, i) > logits(0, i)) == (test.balanced[i] == 1)) ++right;
  }
  std::cout << right << " of " << logits.cols() << " new strings are classified correctly\n";
  return 0;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
