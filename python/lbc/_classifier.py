"""lbc as a scikit-learn estimator."""

import itertools
import json
import os
import tempfile
from collections.abc import Iterable
from numbers import Integral
from pathlib import Path
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import check_array, check_consistent_length, check_random_state, column_or_1d
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from ._client import Client
from ._frames import encode
from ._options import Options, as_flags, merged, snapshot
from ._process import Error, notify, run
from ._stored import Stored, StoredClient, kept_open

Location = str | os.PathLike[str]
# At another site, training's joined files would find the wrong patients, and its corrections spoil right values.
SITES_OWN = frozenset({"join", "recode", "convert"})


class Classifier(ClassifierMixin, BaseEstimator):
    """A classifier of data frames that can use columns which training never saw.

    Parameters
    ----------
    question : the question about each row, such as "Does this patient have heart disease?"
    positive : of two labels, the one that answers it with yes. Needed unless that is plain, as with 1 and 0.
    id : the column, or the level of the index, that tells patients apart.
    exclude, keep : columns to leave out, and columns to use although they look like identifiers or leaks.
    dictionary : a data dictionary, as a path or a data frame.
    effects : stated odds ratios of the training columns, as a path, a data frame or a list of dicts.
    judge, method, model : as the flags of `lbc train`.
    random_state : the seed. None is lbc's own, so fitting is repeatable.
    options : any other flags of `lbc train`, as in {"time": "days", "horizon": [365, 730]}.
    same_site : give later rows the options join, recode and convert too, as cross-validation needs.

    Attributes
    ----------
    classes_ : the sorted labels of y, in the order of predict_proba's columns.
    held_out_ : the figures on held-out rows.
    n_features_in_, feature_names_in_ : the columns of X in fit.
    """

    def __init__(
        self,
        question: str | None = None,
        *,
        positive: Any = None,
        id: str | None = None,
        exclude: Iterable[str] | None = None,
        keep: Iterable[str] | None = None,
        dictionary: Any = None,
        effects: Any = None,
        judge: Location | None = None,
        method: str | None = None,
        model: Location | None = None,
        random_state: Any = None,
        options: Options | None = None,
        same_site: bool = False,
    ) -> None:
        self.question = question
        self.positive = positive
        self.id = id
        self.exclude = exclude
        self.keep = keep
        self.dictionary = dictionary
        self.effects = effects
        self.judge = judge
        self.method = method
        self.model = model
        self.random_state = random_state
        self.options = options
        self.same_site = same_site

    def fit(self, X: Any, y: Any) -> Self:
        """Train, as `lbc train` does. The outcome takes y's name, if it has one."""
        for name in ("_stored", "classes_", "held_out_"):
            self.__dict__.pop(name, None)
        frame, labels = self._frame(X, reset=True), _labels(X, y)
        options, target = self._training_options(), _target_name(frame, y)
        table = encode(_with_outcome(frame, target, labels), options.get("id"))
        with tempfile.TemporaryDirectory(prefix="lbc-") as folder:
            model = Path(folder, "model")
            flags = as_flags({**options, "target": target, "out": model, "json": True}, folder)
            trained = json.loads(run(["train", *flags, "-"], table))
            files = Stored.read_files(model)
        if trained["rows"] != len(frame):
            raise Error(f"lbc made {trained['rows']} patients of X's {len(frame)} rows: give it one row per label")
        classes, codes = np.unique(labels, return_inverse=True)
        named = zip(trained["first_rows"], trained["target"]["classes"], strict=True)
        names = {codes[row - 1]: name for row, name in named if row}
        if len(names) != len(classes):
            raise Error(
                f"lbc reads the labels {classes.tolist()} as the classes {list(names.values())}: "
                "spell each class one way, and drop the rows whose outcome is unknown"
            )
        self.classes_, self._class_names = classes, [names[code] for code in range(len(classes))]
        self.held_out_, self._target = trained["held_out"], trained["target"]["name"]
        # The model remembers its effects, and its judge unless that is at an endpoint.
        remembered = {"effects", "save-settings"} | (set() if "judge-url" in options else {"judge"})
        self._undecided = set() if self.same_site else {name for name in SITES_OWN if options.get(name)}
        training_only = remembered | self._undecided
        self._options = {name: value for name, value in options.items() if name not in training_only}
        self._stored = Stored(files, self._options)
        return self

    def predict_proba(self, X: Any, **options: Any) -> np.ndarray:
        """Return each class's probability. Columns are matched by name, and X may lack some or have new ones.

        Without a site profile, new columns need 50 rows, and get their levels from them: see adapt.
        Options are flags of `lbc predict`, as in rename={"chol": "cholesterol"}.
        """
        check_is_fitted(self)
        answer = self._client(options)._answer_frame(self._frame(X))
        if example := next(filter(None, answer["warnings"]), None):
            notify([f"some rows have warnings, which predict_frame lists, such as: {example}"])
        return np.column_stack([answer["p_" + name] for name in self._class_names])

    def predict(self, X: Any, **options: Any) -> np.ndarray:
        """Return the most probable label."""
        probabilities = self.predict_proba(X, **options)
        return self.classes_[probabilities.argmax(axis=1)]

    def predict_frame(self, X: Any, **options: Any) -> pd.DataFrame:
        """Return the columns of `lbc predict` on X's index: each row's warnings, and any risks by horizon."""
        check_is_fitted(self)
        answer = self._client(options).predict_frame(self._frame(X))
        answer["prediction"] = answer["prediction"].map(dict(zip(self._class_names, self.classes_, strict=True)))
        return answer

    def adapt(self, X: Any, y: Any = None, **options: Any) -> Self:
        """Fix a site's new columns in a profile, as `lbc adapt` does. A row then gets one answer in any cohort.

        With y, which may have gaps, the site's outcomes refine it. Options are flags, such as effects, rename and off.
        The profile replaces any earlier one.
        """
        check_is_fitted(self)
        options, model = snapshot(options), Stored(self._stored.files, self._options)
        self._check_site(model, options)
        flags = {**options, "use-outcomes": y is not None, "out": "-"}
        site = model.run("adapt", flags, self._table(X, y, {**self._options, **options}))
        options.pop("effects", None)
        self._stored = Stored(model.files, merged(self._options, {**options, "site": site}))
        return self

    def evaluate(self, X: Any, y: Any, **options: Any) -> dict[str, Any]:
        """Return the figures and the verdict of `lbc evaluate`. report="report.html" also writes its report."""
        check_is_fitted(self)
        options = snapshot(options)
        self._check_site(self._stored, options)
        table = self._table(X, _labels(X, y, gaps=True), {**self._stored.options, **options})
        return json.loads(self._stored.run("evaluate", {**options, "json": True}, table))

    def describe(self) -> str:
        """Return what `lbc describe` shows: the columns, the figures and what is assumed of new columns."""
        check_is_fitted(self)
        return self._stored.run("describe", {}).decode()

    def save(self, folder: Location) -> None:
        """Write a new model folder for the command line or a server. Only a pickle keeps the labels' types."""
        check_is_fitted(self)
        destination = Path(folder)
        if destination.exists() and any(destination.iterdir()):
            raise FileExistsError(f"{folder} holds files: save the model in a new or empty folder")
        destination.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(prefix=".lbc-", dir=destination.parent) as stage:
            whole = self._stored.write(Path(stage, "model"))
            if destination.exists():
                destination.rmdir()
            os.rename(whole, destination)

    def save_site(self, path: Location) -> None:
        """Write the site profile, for `--site` or a Client."""
        check_is_fitted(self)
        if "site" not in self._stored.options:
            raise Error("there is no site profile: call adapt first")
        Path(path).touch(mode=0o600)
        Path(path).write_bytes(self._stored.options["site"])

    @classmethod
    def load(cls, folder: Location, *, site: Location | None = None, **options: Any) -> Self:
        """Open a model folder, whose labels are text. Options are flags for every table, such as dictionary."""
        options, files = snapshot(options), Stored.read_files(folder)
        stored = Stored(files, {**options, **snapshot({"site": site})})
        # lbc checks the folder, the profile and the flags.
        Client(folder, **stored.options).close()
        card = stored.card()
        target = card["schema"]["target"]
        loaded = cls(card["schema"]["question"], positive=target.get("positive"), options=options or None)
        loaded._class_names, loaded._target = sorted(target["classes"]), target["name"]
        loaded.classes_, loaded.held_out_ = np.array(loaded._class_names, dtype=object), card["training"]["held_out"]
        loaded._options, loaded._stored, loaded._undecided = options, stored, set()
        return loaded

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "_stored")

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.string = True
        return tags

    def _training_options(self) -> Options:
        named = {name: getattr(self, name) for name in Classifier._get_param_names() if name != "same_site"}
        others, seed = snapshot(named.pop("options") or {}), named.pop("random_state")
        if seed is not None and not isinstance(seed, Integral):
            seed = check_random_state(seed).randint(2**31 - 1)
        if taken := others.keys() & {"target", "out", "json", "server"}:
            raise ValueError(f"options cannot have {sorted(taken)}: a Classifier is fitted to y, on this machine")
        return {**others, **snapshot({**named, "seed": seed})}

    def _frame(self, X: Any, reset: bool = False) -> pd.DataFrame:
        """Columns that have names go by them. Others go by position, as everywhere in scikit-learn."""
        if not isinstance(X, pd.DataFrame) and hasattr(X, "to_pandas"):
            X = X.to_pandas()
        is_frame = isinstance(X, pd.DataFrame)
        if is_frame and list(X.columns) != list(range(X.shape[1])):
            X = X.set_axis([_name(label) for label in X.columns], axis="columns")
        if not is_frame:
            # NumPy would turn a list's numbers into text, if it holds any.
            X = check_array(X, dtype=object if isinstance(X, list) else None, ensure_all_finite=False, estimator=self)
        has_names = is_frame and all(isinstance(name, str) for name in X.columns)
        fitted_by_position = hasattr(self, "n_features_in_") and not hasattr(self, "feature_names_in_")
        if has_names and not reset and not fitted_by_position:
            return X
        validate_data(self, X, reset=reset, skip_check_array=True)
        names = getattr(self, "feature_names_in_", [f"x{position}" for position in range(X.shape[1])])
        return pd.DataFrame(X).set_axis(names, axis="columns")

    def _table(self, X: Any, y: Any, options: Options) -> bytes:
        frame = self._frame(X)
        if y is not None:
            frame = _with_outcome(frame, options.get("target", self._target), _labels(X, y, gaps=True))
        return encode(frame, options.get("id"))

    def _check_site(self, stored: Stored, options: Options) -> None:
        for name in sorted(self._undecided - stored.options.keys() - snapshot(options).keys()):
            raise Error(
                f"the model was fitted with {name}=, which would be wrong for another site's rows: "
                f"give these rows' own, or {name}=[] for none, or fit with same_site=True if they are from training's site"
            )

    def _client(self, options: Options) -> Client:
        self._check_site(self._stored, options)
        # A joined file may have gained patients since the last call.
        if options or "join" in self._stored.options:
            return StoredClient(self._stored, merged(self._stored.options_for("stream"), snapshot(options)))
        return kept_open(self._stored)


def _name(label: Any) -> str:
    """A pivot names columns by their codes, and an aggregation by pairs."""
    return " ".join(map(str, label)).strip() if isinstance(label, tuple) else str(label)


def _labels(X: Any, y: Any, gaps: bool = False) -> np.ndarray:
    if y is None:
        raise ValueError("Classifier requires y to be passed, but the target y is None")
    if np.any(pd.isna(np.asarray(y, dtype=object))):
        if gaps:
            check_consistent_length(X, y)
            return np.asarray(y, dtype=object).ravel()
        raise ValueError("Input y contains NaN: drop the rows whose outcome is unknown")
    # scikit-learn would turn pandas' own integers and booleans into floats.
    labels = column_or_1d(y.astype(object).infer_objects().to_numpy() if isinstance(y, pd.Series) else y, warn=True)
    check_consistent_length(X, labels)
    check_classification_targets(labels)
    return labels


def _is_taken(name: str, frame: pd.DataFrame) -> bool:
    """lbc matches names in any case and punctuation."""
    wanted, *present = ("".join(filter(str.isalnum, each)).lower() for each in (name, *frame.columns))
    return wanted in present


def _target_name(frame: pd.DataFrame, y: Any) -> str:
    name = y.columns[0] if isinstance(y, pd.DataFrame) else getattr(y, "name", None)
    if isinstance(name, str) and name.strip():
        return name
    spare = itertools.chain(["outcome"], (f"outcome {number}" for number in itertools.count(1)))
    return next(name for name in spare if not _is_taken(name, frame))


def _with_outcome(frame: pd.DataFrame, name: str, labels: np.ndarray) -> pd.DataFrame:
    if _is_taken(name, frame):
        raise ValueError(f"X has a column that is named like the outcome, {name!r}: drop it, or rename y")
    return pd.concat([frame, pd.Series(labels, index=frame.index, name=name)], axis="columns")
