import numpy as np
import pytest

from optgym import arrays
from optgym.v1 import gym_pb2 as pb


@pytest.mark.parametrize("shape", [(1, 0, 3), (3, 5), (64, 56), (1, 2, 5000), (2000, 1)])
def test_integers_of_every_length_and_sign_decode(shape):
    random = np.random.default_rng(0)
    expected = random.integers(-(2**63), 2**63, shape) >> random.integers(64, size=shape)
    messages = [pb.Ints(shape=row.shape, values=row.ravel()) for row in expected]
    assert np.array_equal(arrays.stack(messages), expected)
    assert np.array_equal(arrays.array(messages[0]), expected[0])


def test_reals_keep_their_precision():
    assert arrays.array(pb.Floats(shape=[2, 1], values=[0.1, -3])).tolist() == [[0.1], [-3]]
