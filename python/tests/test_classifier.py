import copy
import json
import logging
import pickle
import tempfile
from decimal import Decimal

import numpy as np
import pandas as pd
import pytest
from conftest import QUESTION
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.model_selection import cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer

import lbc

# The command line writes six decimals.
ROUNDING = 6e-7


def small(**parameters):
    return lbc.Classifier(judge="atlas", **parameters)


def test_the_model_and_its_numbers_are_the_command_lines(desk, tmp_path):
    desk.fitted.save(tmp_path / "model")
    assert (tmp_path / "model/model.json").read_bytes() == (desk.model / "model.json").read_bytes()
    with pytest.raises(FileExistsError):
        desk.fitted.save(tmp_path / "model")
    with pytest.warns(lbc.Notice) as notices:
        probabilities = desk.fitted.predict_proba(desk.site)
    assert_allclose(probabilities, desk.predict()[["p_no", "p_yes"]], rtol=0, atol=ROUNDING)
    assert any("new columns" in str(notice.message) and notice.filename == __file__ for notice in notices)
    assert abs(probabilities - desk.fitted.predict_proba(desk.site[desk.X.columns])).max() > 0.05
    assert list(desk.fitted.feature_names_in_) == list(desk.X.columns)
    figures = json.loads(desk.command("evaluate", desk.model, "hospital_b.csv", "--json"))
    assert desk.fitted.evaluate(desk.site, desk.site_y)["auc"] == figures["auc"]


def test_a_name_with_a_quote_can_be_excluded(desk):
    X = desk.X.rename(columns={"cholesterol": 'waist, in "'})
    assert "waist" in small().fit(X, desk.y).describe()
    assert "waist" not in small(exclude=['waist, in "']).fit(X, desk.y).describe()


def test_a_site_profile_survives_pickles_and_folders(desk, tmp_path):
    adapted = pickle.loads(pickle.dumps(copy.copy(desk.fitted).adapt(desk.site)))
    adapted.save_site(tmp_path / "site.json")
    assert (tmp_path / "site.json").read_bytes() == (desk.folder / "site.json").read_bytes()
    for model in adapted, lbc.Classifier.load(desk.model, site=tmp_path / "site.json"):
        alone = model.predict_frame(desk.site.iloc[[7, 1]])
        assert_allclose(alone["p_yes"], desk.expected["p_yes"][[7, 1]], rtol=0, atol=ROUNDING)
        assert alone["warnings"].to_dict() == desk.expected["warnings"][[7, 1]].to_dict()
        assert "troponin" in model.describe()


def test_stated_effects_outcomes_and_flags_are_the_command_lines(desk):
    effects = pd.DataFrame({"column": ["troponin"], "value": [None], "per": ["sd"], "odds_ratio": [0.125]})
    effects.to_csv(desk.folder / "effects.csv", index=False)
    flags = ["--effects=effects.csv", "--off=stress_test", "--use-outcomes"]
    desk.command("adapt", desk.model, "hospital_b.csv", "--out=stated.json", *flags)
    site = desk.site.assign(cholesterol=desk.site["cholesterol"] / 4).rename(columns={"cholesterol": "chol"})
    mend = {"rename": {"chol": "cholesterol"}, "convert": {"chol": 4}}
    adapted = copy.copy(desk.fitted).adapt(site, desk.site_y, effects=effects, off=["stress_test"], **mend)
    assert_allclose(
        adapted.predict_proba(site)[:, 1], desk.predict("--site=stated.json")["p_yes"], rtol=0, atol=ROUNDING
    )


def test_follow_up_and_joined_tables_pass_through(desk):
    X = desk.X.drop(columns="cholesterol").assign(days=np.random.default_rng(0).integers(1, 900, len(desk.X)))
    X.assign(heart_disease=desk.y).to_csv(desk.folder / "followed.csv", index=False)
    labs = desk.folder / "labs.csv"
    desk.X[["patient_id", "cholesterol"]][::-1].to_csv(labs, index=False)
    flags = ["--id=patient_id", f"--join={labs}"]
    timed = ["--target=heart_disease", "--time=days", "--horizon=90,365"]
    desk.command("train", "followed.csv", "--judge=atlas", "--out=timed", *timed, *flags)
    expected = desk.predict(*flags, model="timed", table="followed.csv")[["risk_90", "risk_365"]]
    model = small(id="patient_id", options={"time": "days", "horizon": [90, 365], "join": labs}).fit(X, desk.y)
    followed, X = X, X.drop(columns="days")
    assert "cholesterol" in model.describe()
    assert_allclose(model.predict_frame(X, join=labs)[expected.columns], expected, rtol=0, atol=ROUNDING)
    # Another site may have the same columns and number its patients alike.
    for call in (model.predict, model.adapt, lambda X: model.evaluate(X, desk.y)):
        with pytest.raises(lbc.Error, match="fitted with join="):
            call(X)
    reusing = clone(model).set_params(same_site=True).fit(followed, desk.y)
    assert_allclose(reusing.predict_proba(X)[:, 1], expected["risk_365"], rtol=0, atol=ROUNDING)
    assert model.adapt(desk.site, join=[]).predict_proba(desk.site[:1]).shape == (1, 2)


def test_trainings_corrections_reach_only_its_own_site(desk):
    swapped = desk.X.assign(sex=desk.X["sex"].map({"male": "female", "female": "male"}), age=desk.X["age"] / 2)
    mend = {"recode": {"sex": {"male": "female", "female": "male"}}, "convert": {"age": 2}}
    model = small(options=mend).fit(swapped, desk.y)
    with pytest.raises(lbc.Error, match="fitted with convert="):
        model.predict(desk.X)
    expected = model.predict_proba(desk.X, recode=[], convert=[])
    reusing = clone(model).set_params(same_site=True).fit(swapped, desk.y)
    assert_allclose(reusing.predict_proba(swapped), expected)
    quartered = swapped.assign(cholesterol=swapped["cholesterol"] / 4)
    assert_allclose(reusing.predict_proba(quartered, convert={"cholesterol": 4}), expected)
    assert_allclose(reusing.adapt(quartered, convert={"cholesterol": 4}).predict_proba(quartered), expected)


@pytest.mark.parametrize("names", [[50912, 50813], [("age", "max"), ("cholesterol", "min")]])
def test_columns_go_by_names_that_are_not_text(desk, names):
    X = desk.X[["age", "cholesterol"]].set_axis(pd.Index(names), axis="columns")
    model = small().fit(X, desk.y)
    assert_allclose(model.predict_proba(X.iloc[:, ::-1]), model.predict_proba(X))


def test_a_sites_outcomes_may_have_gaps(desk):
    some = desk.site_y.where(desk.site.index < 120)
    assert "the outcomes of 120" in copy.copy(desk.fitted).adapt(desk.site, some).describe()
    assert desk.fitted.evaluate(desk.site, some)["rows"]["no_outcome"] == 80


def test_a_process_ends_with_its_model(desk):
    models = [pickle.loads(pickle.dumps(desk.fitted)) for _ in range(6)]
    children = []
    for position in range(len(models)):
        models[position].predict(desk.X[:1])
        children.append(models[position]._client({})._process._child)
    assert [child.poll() is None for child in children] == [False] * 2 + [True] * 4
    models.clear()
    assert all(child.poll() is not None for child in children)


def test_a_centre_passes_through(desk):
    X = desk.X.assign(hospital=["york", "hull"] * 200)
    X.assign(heart_disease=desk.y).to_csv(desk.folder / "two.csv", index=False)
    desk.command("train", "two.csv", "--target=heart_disease", "--judge=atlas", "--centre=hospital", "--out=two")
    model = small(options={"centre": "hospital"}).fit(X, desk.y)
    expected = desk.predict(model="two", table="two.csv")["p_yes"]
    assert_allclose(model.predict_proba(X)[:, 1], expected, rtol=0, atol=ROUNDING)


def test_types_do_not_change_the_numbers(desk):
    X = desk.site
    typed = X.assign(
        age=X["age"].astype("Int16"),
        sex=X["sex"].astype("category"),
        chest_pain=X["chest_pain"].map({"yes": True, "no": False}).astype("boolean"),
        smoker=X["smoker"].map({"yes": True, "no": False}).astype(object),
        systolic_bp=X["systolic_bp"].astype("Float64"),
        cholesterol=X["cholesterol"].map(lambda number: Decimal(str(number))),
        troponin=X["troponin"].astype("float32"),
        stress_test=X["stress_test"].astype("string"),
    ).set_axis([5] * len(X))
    assert_allclose(desk.fitted.predict_proba(typed.iloc[:, ::-1])[:, 1], desk.expected["p_yes"], rtol=0, atol=ROUNDING)


def test_every_row_is_answered_whatever_it_looks_like(desk):
    X = desk.X.head(30).astype(object)
    X.iloc[0], X.iloc[3], X.iloc[29] = None, pd.NA, ["Total"] + [np.nan] * 6
    X.iloc[5, 1], X.iloc[6, 2] = np.inf, '=cmd|"a",\nb'
    answer = desk.fitted.predict_frame(X)
    assert answer["warnings"][[0, 3, 5, 6, 29]].all()
    untouched = answer.index.difference([0, 3, 5, 6, 29])
    assert_allclose(answer["p_yes"][untouched], desk.fitted.predict_proba(desk.X)[untouched, 1])


def test_dates_and_floats_are_never_ambiguous(desk):
    X = desk.X.iloc[:80, :2].assign(creatinine=1 + desk.X["cholesterol"] / 1000)
    X = X.assign(birth_date=pd.to_datetime({"year": 2020 - X.pop("age"), "month": 1, "day": 2}))
    model = small(options={"decimal": "comma", "age_at": "2020-06-01"}).fit(X, desk.y[:80])
    shown = {line.split()[0]: line for line in model.describe().splitlines() if line}
    assert " 1.2" in shown["creatinine"] and "age" in shown


@pytest.mark.parametrize(
    "labels, parameters",
    [
        (pd.array([10, 9], dtype="Int64"), {"positive": 9}),
        (np.array([False, True]), {}),
        (pd.Categorical([" well", "=ill"]), {"positive": "=ill"}),
        (np.array([1, 2]), {"dictionary": [{"name": "heart_disease", "codes": "1=yes; 2=no"}]}),
    ],
)
def test_labels_keep_their_type_and_their_column(labels, parameters):
    X = pd.DataFrame({"smoker": ["no", "yes"] * 100})
    y = pd.Series(labels[(np.arange(200) + (np.arange(200) < 40)) % 2], name="heart_disease")
    model = small(**parameters).fit(X, y)
    assert model.classes_.tolist() == sorted(labels.tolist())
    assert [(type(label), label) for label in model.predict(X[:2]).tolist()] == [(type(e), e) for e in labels.tolist()]
    assert model.predict_frame(X[:2])["prediction"].tolist() == labels.tolist()


def test_pipelines_cross_validation_and_arrays(desk):
    pipeline = make_pipeline(FunctionTransformer(lambda X: X[["age", "chest_pain"]].to_numpy()), small())
    assert cross_val_score(pipeline, desk.X, desk.y, cv=2, scoring="roc_auc", error_score="raise").min() > 0.6
    with pytest.warns(UserWarning, match="valid feature names"):
        assert_array_equal(desk.fitted.predict_proba(desk.X.to_numpy()), desk.fitted.predict_proba(desk.X))
    with pytest.raises(NotFittedError):
        clone(desk.fitted).predict(desk.X)


def test_an_unnamed_outcome_takes_no_columns_name_and_the_index_can_be_the_id(desk, caplog):
    X = desk.X.iloc[:60, :4].rename(columns={"chest_pain": "Outcome"}).set_index("patient_id")
    with caplog.at_level(logging.INFO, "lbc"):
        model = small(id="patient_id", keep=["Outcome"]).fit(X, desk.y[:60].to_numpy())
    assert "Training on 60 rows and 3 columns." in caplog.messages
    answer = model.predict_frame(X)
    assert list(answer["id"]) == list(X.index) and not answer["warnings"].str.contains("Outcome").any()


def test_no_patient_reaches_the_disk(desk, tmp_path, monkeypatch):
    written = []

    class Watched(tempfile.TemporaryDirectory):
        def cleanup(self):
            written.extend(path.read_bytes() for path in tmp_path.rglob("*") if path.is_file())
            super().cleanup()

    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    monkeypatch.setattr(tempfile, "TemporaryDirectory", Watched)
    model = small(id="patient_id").fit(desk.X[:60], desk.y[:60]).adapt(desk.site)
    model.predict(desk.site)
    assert written and not list(tmp_path.iterdir())
    assert not any(b"SYNTHETIC-" in content for content in [*written, pickle.dumps(model)])


def test_mistakes_are_named(desk):
    X, y, fitted = desk.X[:60], desk.y[:60], desk.fitted
    for error, says, call in [
        (lbc.Error, "--positive", lambda: small().fit(X, y.map({"yes": 2, "no": 1}))),
        (lbc.Error, "^unknown flag: --epoch", lambda: small(options={"epoch": 1}).fit(X, y)),
        (lbc.Error, "spell each class", lambda: small().fit(X, y.mask(y.index < 5, "unknown"))),
        (lbc.Error, "cholesterol", lambda: fitted.predict(desk.site.assign(cholesterol=desk.site["cholesterol"] / 38))),
        (lbc.Error, "not a whole lbc model", lambda: lbc.Classifier.load(desk.folder)),
        (ValueError, "NaN", lambda: small().fit(X, y.mask(y.index < 5))),
        (ValueError, "named like the outcome", lambda: small(question=QUESTION).fit(X.assign(HeartDisease=y), y)),
        (ValueError, "repeated", lambda: fitted.predict(X[["age", "age"]])),
        (ValueError, "empty", lambda: fitted.predict(X[:0])),
        (ValueError, "expecting 7 features", lambda: fitted.predict(pd.DataFrame(np.ones((2, 3))))),
        (TypeError, "'stay': a duration", lambda: fitted.predict(X.assign(stay=pd.Timedelta(days=2)))),
        (TypeError, "give a path", lambda: fitted.predict(X, join=X)),
    ]:
        with pytest.raises(error, match=says):
            call()
