"""Training the scout and the examiner."""

import itertools
import math
import time
from collections.abc import Callable

import torch
from torch import Tensor, nn
from torch.nn import functional

from models.people_net import SHIFT_UNIT_M, Examiner, Scout
from models.relief import REACH_M
from recognizer.recipes.people.examples import OWN, OWN_HAND, Examples
from recognizer.training.precision import half_precision

CELL_WEIGHTS = (1.0, 1.0, 5.0, 2.0)  # nobody, own, own hand, someone else
MASK_WEIGHT = 6.0
SHIFT_WEIGHT = 2.5
PEAK_RATE = 4e-3
WARM_UP = 0.05
REDRAW_STEPS = 50
EASY_ODDS = (0.04, 0.15)  # of a solved negative and a solved positive, against 1 for a mistake

type Report = Callable[[str], None]


def fit(
    net: Scout | Examiner,
    examples: Examples,
    seconds: float,
    batch: int,
    device: torch.device,
    report: Report,
) -> int:
    """Returns how many steps fitted into `seconds`, and leaves the network on the CPU, in eval mode.

    Draws what the network gets wrong more often than the rest.
    """
    relief_cm, origins, is_person, shifts, cells = (torch.from_numpy(array).to(device) for array in examples)
    net.to(device, memory_format=torch.channels_last).train()  # type: ignore[call-overload]
    optimiser = torch.optim.AdamW(net.parameters(), weight_decay=0.05, fused=True)
    easy_odds = torch.tensor(EASY_ODDS, device=device)[is_person.long()]
    cell_weights = torch.tensor(CELL_WEIGHTS, device=device)
    errors = torch.full((len(is_person),), 0.15, device=device)
    running = torch.zeros(3, device=device)
    started_s, reports, since_report = time.monotonic(), 0, 0
    for step in itertools.count():
        progress = (time.monotonic() - started_s) / seconds
        if progress >= 1:
            break
        rate = PEAK_RATE * min(progress / WARM_UP, (step + 1) / 200, math.cos(progress * math.pi / 2) ** 2)
        optimiser.param_groups[0]["lr"] = rate
        if step % REDRAW_STEPS == 0:
            drawn = torch.multinomial(
                easy_odds + errors.clamp(max=0.4), REDRAW_STEPS * batch, replacement=True
            )
        chosen = drawn.view(-1, batch)[step % REDRAW_STEPS]
        relief, shift, labels = _roughen(relief_cm[chosen] * 0.01), shifts[chosen], cells[chosen]
        if step % 2:  # the mirror image
            relief, labels = relief.flip(2), labels.flip(2)
            shift[:, 0] *= -1
        person = is_person[chosen].float()
        with half_precision(device):
            logit, found_shift, *claims = (
                net(relief) if isinstance(net, Scout) else net(relief, origins[chosen])
            )

        errors[chosen] = (logit.detach().sigmoid() - person).abs()
        missed_by = functional.smooth_l1_loss(found_shift, shift, reduction="none", beta=0.03) / SHIFT_UNIT_M
        losses = [
            functional.binary_cross_entropy_with_logits(logit, person),
            SHIFT_WEIGHT * (missed_by.mean(dim=1) * person).mean(),
        ]
        if claims:
            weights = cell_weights[labels.long()] * (relief.abs() < REACH_M - 0.01) * person[:, None, None]
            own = (labels == OWN) | (labels == OWN_HAND)
            wrong = functional.binary_cross_entropy_with_logits(
                claims[0], own.float(), weights, reduction="none"
            )
            by_patch = wrong.sum(dim=(1, 2)) / (own.sum(dim=(1, 2)) + 300)
            errors[chosen] += 0.5 * by_patch.detach()
            losses.append(MASK_WEIGHT * by_patch.mean())
        optimiser.zero_grad()
        torch.stack(losses).sum().backward()
        nn.utils.clip_grad_norm_(net.parameters(), 3.0)
        optimiser.step()

        running[: len(losses)] += torch.stack(losses).detach()
        since_report += 1
        if progress > (reports + 0.95) / 10:
            verdict, neck, mask = (running / since_report).tolist()
            reports, since_report = reports + 1, 0
            report(f"step {step + 1}: verdict {verdict:.3f}, neck {neck:.3f}, cells {mask:.3f}")
            running.zero_()
    net.cpu().eval()
    return step


def _roughen(relief: Tensor) -> Tensor:
    """Add the slow swell and the grain that real surfaces have and virtual ones lack."""
    count, rows, columns = relief.shape
    strength = torch.rand(2, count, 1, 1, device=relief.device) ** 2
    swell = torch.randn(count, 1, rows // 3, columns // 3, device=relief.device)
    noise = 0.025 * strength[0] * functional.interpolate(swell, (rows, columns), mode="bilinear")[:, 0]
    noise += 0.04 * strength[1] * (torch.rand_like(relief) - 0.5)
    return (relief + noise * (relief.abs() < REACH_M - 0.01)).clamp(-REACH_M, REACH_M)
