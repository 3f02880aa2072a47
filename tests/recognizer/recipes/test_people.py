import numpy as np
import torch

from models.people_net import PeopleNet, load_people_net
from models.relief import BODY
from recognizer.recipes.people.examples import OWN, OWN_HAND, Job, make_examples
from recognizer.recipes.people.fitting import fit
from recognizer.scene.finder import SHIPPED_NET


def test_examples_point_at_the_neck_of_the_person_they_outline_and_feed_training():
    scout = {
        name: weights.numpy() for name, weights in load_people_net(SHIPPED_NET).scout.state_dict().items()
    }
    examples = make_examples(Job((0,), 8, None, scout))
    assert 0.1 < examples.is_person.mean() < 0.9
    own = np.isin(examples.cells, (OWN, OWN_HAND))
    assert not own[~examples.is_person].any()
    columns = (examples.shifts[:, 0] / BODY.pitch_m + BODY.columns / 2).astype(int)
    rows = (examples.shifts[:, 1] / BODY.pitch_m + BODY.rows_above).astype(int)
    assert own[np.arange(len(own)), rows, columns][examples.is_person].mean() > 0.6

    torch.manual_seed(0)
    examiner = PeopleNet().examiner
    before = examiner.cells.weight.clone()
    assert fit(examiner, examples, 2, 8, torch.device("cpu"), print) > 0
    assert examiner.cells.weight.isfinite().all()
    assert not torch.equal(examiner.cells.weight, before)
