"""Landmark MDS as the linear map that it is.

For Euclidean distances, classical MDS of the landmarks followed by triangulation of the other points equals a
principal component analysis fitted on the landmarks, so no distance matrix is needed.
"""

from dataclasses import dataclass

import numpy as np

from ..errors import SharcError

_FEWEST_LANDMARKS = 20


@dataclass(frozen=True, eq=False)
class LinearMap:
    center: np.ndarray
    components: np.ndarray  # (features, 2)

    def __call__(self, points: np.ndarray) -> np.ndarray:
        return (points - self.center.astype(points.dtype)) @ self.components.astype(points.dtype)

    def aligned(self, points: np.ndarray, reference: np.ndarray) -> "LinearMap":
        """This map, turned, mirrored and shifted so that it puts `points` closest to `reference`."""
        rotation, shift = rigid_fit(self(points), reference)
        components = self.components @ rotation
        return LinearMap(self.center - np.linalg.pinv(components.T) @ shift, components)


def choose_landmarks(rows: int, landmark_ratio: float, seed: int | None) -> np.ndarray:
    if not 0 < landmark_ratio <= 1:
        raise SharcError(f"The landmark ratio is a share of the rows, above 0 and up to 1, not {landmark_ratio}.")
    return np.random.default_rng(seed).permutation(rows)[: max(round(landmark_ratio * rows), _FEWEST_LANDMARKS)]


def landmark_map(landmarks: np.ndarray) -> LinearMap:
    center = landmarks.mean(axis=0, dtype=np.float64)
    offsets = landmarks - center
    leading = np.linalg.eigh(offsets.T @ offsets)[1][:, ::-1][:, :2]
    components = np.zeros((len(center), 2))
    # An eigenvector's sign is arbitrary: make its largest entry positive.
    components[:, : leading.shape[1]] = leading * np.sign(
        leading[np.abs(leading).argmax(axis=0), range(leading.shape[1])]
    )
    return LinearMap(center, components)


def rigid_fit(positions: np.ndarray, reference: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The rotation or reflection, and the shift after it, that bring `positions` closest to `reference`."""
    center = positions.mean(axis=0, dtype=float)
    reference_center = reference.mean(axis=0, dtype=float)
    left, _, right = np.linalg.svd((positions - center).T @ (reference - reference_center))
    rotation = left @ right
    return rotation, reference_center - center @ rotation
