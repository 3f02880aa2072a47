"""Operations on rows that belong to steps in runs of unequal length.

What is quickest for a training batch is slow or wrong in an exported graph, which sees only a few steps.
Rows beyond the last run are padding, and count for nothing.
"""

import torch
from torch import Tensor
from torch.nn import functional


def spread_rows(rows: Tensor, places: Tensor, count: int) -> Tensor:
    """(count, width): `rows` at their `places`, and zeros elsewhere."""
    spread = rows.new_zeros(count, rows.shape[1])
    if torch.onnx.is_in_onnx_export():
        return spread.index_put((places,), rows)
    return spread.index_copy_(0, places, rows)


def max_of_runs(rows: Tensor, numbers: Tensor, offsets: Tensor) -> Tensor:
    """(runs, width), 0 for an empty run. `numbers` counts the rows; `offsets` (runs + 1,) bounds the runs."""
    if torch.onnx.is_in_onnx_export():  # gathers runs of one length: each repeats its last row
        starts, ends = offsets[:-1, None], offsets[1:, None]
        members = torch.minimum(starts + torch.arange((ends - starts).max() + 1), ends - 1)  # type: ignore[call-overload]
        return torch.cat([rows.new_zeros(1, rows.shape[1]), rows])[(members + 1) * (ends > starts)].amax(1)
    # A bag's max is torch's quickest maximum over such runs. CUDA's lacks bfloat16.
    return functional.embedding_bag(numbers, rows.float(), offsets, mode="max")[:-1]


def sum_of_runs(rows: Tensor, places: Tensor, offsets: Tensor) -> Tensor:
    """(runs, width). A row belongs to the run whose two `offsets` enclose its place."""
    if torch.onnx.is_in_onnx_export():
        return ((places >= offsets[:-1, None]) & (places < offsets[1:, None])).float() @ rows
    runs = torch.bucketize(places, offsets[1:], right=True)
    return rows.new_zeros(len(offsets), rows.shape[1]).index_add_(0, runs, rows)[:-1]
