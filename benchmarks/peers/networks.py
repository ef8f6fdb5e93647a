"""The VAEs of workloads/networks.cpp in PyTorch, on one thread, in batches of 256 by 32 steps."""

from itertools import product
from statistics import median

import torch
from harness import Setup, heading, row, seconds_per_call
from torch import Tensor, nn

BATCH, STEPS, LATENT = 256, 32, 16


class Vae(nn.Module):
    """`large` is a Character VAE with three LSTMs of 128 on each side, and `small` a Grammar VAE
    with one GRU of 96. The decoder gets one embedding of each step where sympost's gets three,
    and no mask, so PyTorch has a little less to do."""

    def __init__(self, large: bool) -> None:
        super().__init__()
        self.large = large
        self.symbols, size, self.layers, width = (11, 32, 3, 128) if large else (10, 16, 1, 96)
        self.embedding = nn.Embedding(self.symbols, size)
        self.previous = nn.Embedding(self.symbols, size)
        self.encoder: nn.Module
        if large:
            self.encoder = nn.LSTM(size, width, self.layers)
        else:
            self.encoder = nn.Sequential(
                *(nn.Conv1d(size, 16, 3, padding=1), nn.ReLU()),
                *(nn.Conv1d(16, 16, 3, padding=1), nn.ReLU()),
                *(nn.Flatten(), nn.Linear(16 * STEPS, width), nn.ReLU()),
            )
        self.heads = nn.Linear(width, 2 * LATENT)
        self.initial = nn.Linear(LATENT, self.layers * width)
        self.decoder = (nn.LSTM if large else nn.GRU)(size + LATENT, width, self.layers)
        self.output = nn.Linear(width, self.symbols)

    def start(self, z: Tensor) -> Tensor | tuple[Tensor, Tensor]:
        hidden = self.initial(z).tanh().view(len(z), self.layers, -1).transpose(0, 1).contiguous()
        return (hidden, torch.zeros_like(hidden)) if self.large else hidden

    def loss(self, batch: Tensor) -> Tensor:
        x = self.embedding(batch)
        features = self.encoder(x)[0][-1] if self.large else self.encoder(x.permute(1, 2, 0))
        mean, log_sd = self.heads(features).chunk(2, dim=1)
        z = mean + log_sd.exp() * torch.randn_like(mean)
        inputs = torch.cat([self.previous(batch.roll(1, 0)), z.expand(STEPS, -1, -1)], dim=2)
        logits = self.output(self.decoder(inputs, self.start(z))[0])
        misfit = nn.functional.cross_entropy(logits.flatten(0, 1), batch.flatten(), reduction="sum")
        divergence = ((mean**2 + (2 * log_sd).exp() - 1) / 2 - log_sd).sum()
        return (misfit + 0.3 * divergence) / BATCH

    @torch.inference_mode()
    def decode(self, z: Tensor) -> None:
        state, symbol = self.start(z), torch.zeros(1, dtype=torch.long)
        for _ in range(STEPS):
            hidden, state = self.decoder(torch.cat([self.previous(symbol), z], dim=1)[None], state)
            symbol = self.output(hidden[0]).argmax(dim=1)


def measure(vae: Vae) -> dict[str, float]:
    """Training takes the quicker of oneDNN on and off. Decoding has it off, which is quicker."""
    batch = torch.randint(vae.symbols, (STEPS, BATCH))
    adam = torch.optim.Adam(vae.parameters(), fused=True)

    def step() -> None:
        adam.zero_grad()
        vae.loss(batch).backward()
        nn.utils.clip_grad_norm_(vae.parameters(), 5)
        adam.step()

    with_onednn = seconds_per_call(step, 1)
    with torch.backends.mkldnn.flags(enabled=False, allow_tf32=None):
        return {
            "training": min(with_onednn, seconds_per_call(step, 1)),
            "decoding": seconds_per_call(lambda: vae.decode(torch.randn(1, LATENT)), 0.3),
        }


def run(setup: Setup) -> None:
    """The two take turns, because a shared machine's speed drifts. Figures are medians."""
    torch.set_num_threads(1)
    torch.set_flush_denormal(True)
    # The operations in the recurrent layers' products, for one step of one sequence.
    shapes = [("large", "3 × 128", 10 * 2 * 512 * 128), ("small", "1 × 96", 2 * 288 * 96)]
    turns = [
        (
            setup.workload("limits")["operations"][0],
            setup.workload("networks"),
            {name: measure(Vae(name == "large")) for name, _, _ in shapes},
        )
        for _ in range(1 if setup.quick else 5)
    ]
    limit = median(rate for rate, _, _ in turns)
    portable = setup.workload("networks", portable=True)
    heading("ms a batch, or a decode", "sympost", "PyTorch", "ratio", "portable", "of the limit")
    for (name, label, operations), work in product(shapes, ["training", "decoding"]):
        own = median(ours[f"{name}_{work}"][0] for _, ours, _ in turns)
        peer = median(theirs[name][work] for _, _, theirs in turns)
        count = operations * STEPS * (3 * BATCH if work == "training" else 1)
        if name == "large" and work == "decoding":
            count //= 2
        cells = [1e3 * own, 1e3 * peer, peer / own, 1e3 * portable[f"{name}_{work}"][0]]
        row(f"{work}, {label}", *cells, f"{count / own / limit:.0%}")
    print(f"\nThis core does {limit:.3g} single-precision operations a second, in registers.")
