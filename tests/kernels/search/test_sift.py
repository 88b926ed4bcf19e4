"""The SIFT sample of yahoojapan/NGT, against the answers published with it."""

import numpy as np
import pytest

import cukernels as ck


@pytest.mark.full
@pytest.mark.hardware
def test_sift_queries_give_the_published_top_20(device, published_data):
    folder = published_data / "vectors"
    vectors = np.loadtxt(folder / "sift-dataset-5k.tsv.gz", usecols=range(128))
    queries = np.loadtxt(folder / "sift-query-3.tsv")
    published = np.loadtxt(folder / "sift-query-3-top20.tsv", skiprows=1).reshape(3, 20, 4)

    scores, ids = ck.FlatIndex(vectors, metric="l2", device=device).search(queries, 20)

    np.testing.assert_array_equal(ids + 1, published[..., 2])
    np.testing.assert_allclose(np.sqrt(scores), published[..., 3], rtol=0, atol=1e-3)
