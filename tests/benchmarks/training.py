"""The default recipe on 1,259 patients and 14 predictors, against the same nested validation in scikit-learn.

python -m tests.benchmarks.training PATH/osteoradionecrosis.csv
"""

import sys
from time import perf_counter

import numpy as np
from joblib import Parallel, delayed
from sklearn.compose import make_column_transformer
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler

from desktop_app.engine.learning.fitting import INNER_SEED
from desktop_app.engine.learning.resampling import held_out
from desktop_app.engine.study.recipe import make_recipe
from desktop_app.engine.workflows.train import train_from_files
from tests.recipes import ORN, ORN_14


def peer_fold(cohort, held):
    categories = [at for at, predictor in enumerate(cohort.predictors) if predictor.levels]
    encoder = OneHotEncoder(drop="if_binary", sparse_output=False)
    coding = make_column_transformer((encoder, categories), remainder=SimpleImputer(strategy="median"))
    pipeline = make_pipeline(coding, StandardScaler(), LogisticRegression())
    training, grid = cohort.rows(~held), {"logisticregression__C": 10 ** (np.arange(-6, 3) / 2)}
    inner = [(np.flatnonzero(~rows), np.flatnonzero(rows)) for rows in held_out(training, INNER_SEED)]
    search = GridSearchCV(pipeline, grid, scoring="neg_log_loss", cv=inner).fit(
        training.values, training.outcomes
    )
    return roc_auc_score(cohort.outcomes[held], search.decision_function(cohort.values[held]))


def main():
    recipe = make_recipe({"table": sys.argv[1], "predictors": ORN_14, **ORN})
    start = perf_counter()
    model = train_from_files(recipe).model
    ours = perf_counter() - start
    print(f"Isodrift, the whole of training: {ours:.2f} s, AUC {model.validation.main.value:.4f}")
    folds = [held for repeat in range(5) for held in held_out(model.cohort, repeat)]
    with Parallel(-1) as parallel:
        parallel(delayed(peer_fold)(model.cohort, held) for held in folds[:2])
        start = perf_counter()
        aucs = parallel(delayed(peer_fold)(model.cohort, held) for held in folds)
    peer = perf_counter() - start
    print(f"Pipeline and GridSearchCV, validation alone, warm workers: {peer:.2f} s, AUC {np.mean(aucs):.4f}")
    print(f"Ratio: {peer / ours:.1f}x")


if __name__ == "__main__":
    main()
