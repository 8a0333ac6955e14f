"""The four libraries of trees behind one interface. Each is imported on first use."""

from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, Protocol

import numpy as np

from ..parallel import THREADS

_FEWEST_CELLS_TO_SHARE = 1_000_000  # below it, threads mostly wait for each other


def threads_for(values: np.ndarray) -> int:
    return THREADS if values.size >= _FEWEST_CELLS_TO_SHARE else 1


class Library(Protocol):
    module: str

    def fit(self, values: np.ndarray, codes: np.ndarray, rounds: int, seed: int, start: Any) -> Any:
        """`codes` run from zero without gaps. The new trees join those of `start`, unless it is None."""

    def predict(self, model: Any, values: np.ndarray) -> np.ndarray: ...

    def dump(self, model: Any) -> bytes: ...

    def load(self, data: bytes) -> Any: ...


class Forest:
    module = "sklearn.ensemble"

    def fit(self, values: np.ndarray, codes: np.ndarray, rounds: int, seed: int, start: Any) -> Any:
        from sklearn.ensemble import RandomForestClassifier

        forest = RandomForestClassifier(rounds, min_samples_leaf=2, n_jobs=threads_for(values), random_state=seed)
        forest.fit(values, codes).estimators_ += start.estimators_ if start else []
        return forest.set_params(n_estimators=len(forest), n_jobs=1)  # threads would add the votes in any order

    def predict(self, model: Any, values: np.ndarray) -> np.ndarray:
        return model.predict_proba(values)

    def dump(self, model: Any) -> bytes:
        from skops.io import dumps

        return dumps(model)

    def load(self, data: bytes) -> Any:
        from sklearn.ensemble import RandomForestClassifier
        from sklearn.tree import DecisionTreeClassifier
        from skops.io import loads

        forest = loads(data, trusted=["sklearn.tree._tree.Tree"])
        if type(forest) is not RandomForestClassifier or not all(
            type(each) is DecisionTreeClassifier and _is_sound(each.tree_, forest.n_features_in_) for each in forest
        ):
            raise ValueError("its forest is not one")
        return forest.set_params(n_jobs=1, verbose=0)


def _is_sound(tree: Any, features: int) -> bool:
    """scikit-learn follows a tree's indices unchecked."""
    if not 0 < tree.node_count <= tree.capacity:
        return False
    forks = np.flatnonzero(tree.children_left != -1)
    children = np.array([tree.children_left[forks], tree.children_right[forks]])
    asked = tree.feature[forks]
    return bool(((forks < children) & (children < tree.node_count) & (asked >= 0) & (asked < features)).all())


class LightGBM:
    module = "lightgbm"

    def fit(self, values: np.ndarray, codes: np.ndarray, rounds: int, seed: int, start: Any) -> Any:
        import lightgbm

        settings = {
            "objective": "multiclass",
            "num_class": int(codes.max()) + 1,
            "lambda_l2": 1.0,  # without it, the leaves of a rare class diverge
            "min_data_in_leaf": int(np.clip(len(codes) // 50, 1, 20)),
            "deterministic": True,
            "force_col_wise": True,
            "num_threads": threads_for(values),
            "seed": seed,
            "verbosity": -1,
        }
        return lightgbm.train(settings, lightgbm.Dataset(values, codes), rounds, init_model=start)

    def predict(self, model: Any, values: np.ndarray) -> np.ndarray:
        return model.predict(values, num_threads=threads_for(values))

    def dump(self, model: Any) -> bytes:
        return model.model_to_string().encode()

    def load(self, data: bytes) -> Any:
        import lightgbm

        text = data.decode()
        if "\nend of parameters" not in text:  # LightGBM would read past the end, and abort
            raise ValueError("its trees are cut short")
        return lightgbm.Booster(model_str=text)


class CatBoost:
    module = "catboost"

    def fit(self, values: np.ndarray, codes: np.ndarray, rounds: int, seed: int, start: Any) -> Any:
        from catboost import CatBoostClassifier

        return CatBoostClassifier(
            iterations=2 * rounds,  # a round grows one tree for all classes, where the others grow one for each
            learning_rate=0.2,
            loss_function="MultiClass",
            border_count=128,
            thread_count=threads_for(values),
            random_seed=seed,
            logging_level="Silent",
            allow_writing_files=False,
        ).fit(values, codes, init_model=start)

    def predict(self, model: Any, values: np.ndarray) -> np.ndarray:
        return model.predict_proba(values, thread_count=threads_for(values))

    def dump(self, model: Any) -> bytes:
        with TemporaryDirectory() as folder:  # CatBoost saves to files only
            model.save_model(str(path := Path(folder, "trees.cbm")))
            return path.read_bytes()

    def load(self, data: bytes) -> Any:
        from catboost import CatBoostClassifier

        return CatBoostClassifier().load_model(blob=data)


class XGBoost:
    module = "xgboost"

    def fit(self, values: np.ndarray, codes: np.ndarray, rounds: int, seed: int, start: Any) -> Any:
        import xgboost

        settings = {"objective": "multi:softprob", "num_class": int(codes.max()) + 1, "eta": 0.15, "seed": seed}
        rows = xgboost.DMatrix(values, codes, nthread=threads_for(values))
        return xgboost.train(settings | {"nthread": threads_for(values)}, rows, rounds, xgb_model=start)

    def predict(self, model: Any, values: np.ndarray) -> np.ndarray:
        return model.inplace_predict(values)

    def dump(self, model: Any) -> bytes:
        return bytes(model.save_raw("ubj"))

    def load(self, data: bytes) -> Any:
        import xgboost

        if not data:  # XGBoost would abort
            raise ValueError("its trees are empty")
        return xgboost.Booster(model_file=bytearray(data))


LIBRARIES: dict[str, Library] = {
    "forest": Forest(),
    "lightgbm": LightGBM(),
    "catboost": CatBoost(),
    "xgboost": XGBoost(),
}
