#pragma once

#include <algorithm>
#include <span>
#include <sympost/nn/packing.hpp>
#include <sympost/nn/tape.hpp>
#include <sympost/vae/autoencoder.hpp>
#include <utility>
#include <vector>

namespace sympost {

/// The two parts of the negative evidence lower bound, summed over a batch.
template <class Scalar>
struct VAELoss {
  nn::Variable<Scalar> reconstruction;  ///< −log p(sequence | z), at one draw of z
  nn::Variable<Scalar> divergence;      ///< KL(q(z | sequence) ‖ N(0, I))
};

/// Some sequences of a corpus, ordered for packing: the longest first.
class SequenceBatch {
 public:
  /// The corpus must outlive the batch.
  SequenceBatch(std::span<const Sequence> corpus, std::vector<std::size_t> members)
      : corpus_(corpus), members_(std::move(members)) {
    for (const std::size_t member : members_) {
      detail::require(member < corpus.size(), "a batch's member lies outside the corpus");
    }
    std::ranges::sort(members_, {}, [&](std::size_t member) {
      return std::pair(-std::ssize(corpus[member]), member);
    });
  }

  [[nodiscard]] int size() const { return static_cast<int>(members_.size()); }
  [[nodiscard]] const Sequence& operator[](int i) const { return corpus_[members_[i]]; }
  [[nodiscard]] std::size_t position_in_corpus(int i) const { return members_[i]; }

  /// With room for `markers` more symbols in each sequence.
  [[nodiscard]] nn::Packing packing(int markers) const {
    std::vector<int> lengths(members_.size());
    for (int i = 0; i < size(); ++i) lengths[i] = static_cast<int>((*this)[i].size()) + markers;
    return nn::Packing(std::move(lengths));
  }

 private:
  std::span<const Sequence> corpus_;
  std::vector<std::size_t> members_;
};

}  // namespace sympost
