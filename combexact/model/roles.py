"""What a column's name says that it holds, if not the errors of a model."""

import re
from collections.abc import Iterator, Sequence

PICK = "pick the models with --columns"


def _names(pattern: str) -> re.Pattern[str]:
    """In these patterns a space stands for any separator, or none."""
    return re.compile(pattern.replace(" ", r"[\W_]?"), re.IGNORECASE)


LABELS = _names(
    r"((true|actual|real|gold) )?(y|(class )?labels?|class(es)?|targets?|outcomes?)"
    r"( (true|test|val|actual))?|(ground )?truth|gt|actuals?|gold|obs(erved)?|response"
    r"|diagnosis|метка|класс|ответ"
)
FOLDS = _names(
    r"((cv|k|test|outer|inner) )?(fold|split)( (no|nr|num|number|id|idx|index))?"
    r"|resample|is (train|test)|фолд"
)
MODELS = _names(
    r"(model|algorithm|classifier|method|estimator|learner|system)s?( (name|id))?"
    r"|\.config|wflow_id"
)
# As caret, tidymodels, mlr3, OpenML and evaluation harnesses number the objects.
OBJECT_NUMBERS = _names(r"\.row|(row|doc|sample|object|example|question|instance) (ids?|idx|index)")
# Objects may be numbered afresh within each of these.
GROUPS = _names(r"(task|data set|benchmark|subject|subset|category|trial|visit)( name)?")
_PREDICTIONS = _names(r"(y )?pred(ictions?|icted)?( (class|label))?|y hat|\.pred_class")
_BOOKKEEPING = _names(
    r"(sample )?weights?|group|batch|partition|subset|seed|run|repeat|rep(etition)?|total"
    r"|(confidence|prob)\..+|\.pred_(?!class).+"
)
_RIGHT = _names(
    r"(.*[\W_])?(acc(uracy)?(@?\d+)?|(is )?correct(ness)?|is right|exact match|passed|solved"
    r"|resolved|success|pass (@|at) \w+)([\W_].*)?|score|reward"
)
_NEGATED = _names(r"(.*[\W_])?(not|err(ors?)?|wrong)([\W_].*)?")


def is_no_model(name: str, repeats_labels: bool = False) -> bool:
    """Whether this would be expected to name a record of the experiment, such as the fold."""
    kinds = [FOLDS, _BOOKKEEPING, LABELS] if repeats_labels else [FOLDS, _BOOKKEEPING]
    return any(kind.fullmatch(name) for kind in kinds)


def marks_right_answers(name: str) -> bool:
    """Whether a 1 in a column with this name would be expected to mean a right answer.

    >>> list(filter(marks_right_answers, ["svm_acc", "isCorrect", "incorrect", "not correct"]))
    ['svm_acc', 'isCorrect']
    """
    words = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name)
    return bool(_RIGHT.fullmatch(words)) and not _NEGATED.fullmatch(words)


def doubts(
    names: Sequence[str], correct: bool | None = None, picked: bool = False
) -> Iterator[tuple[int, str]]:
    """The places of the names that belie a table of errors, each with the cause and the advice.

    The user may have said whether a 1 is `correct`, or have `picked` these columns as models.
    """
    # Among x, y and z, the name y is no sign of labels.
    lettered = {"x", "z"} <= set(map(str.lower, names))
    labels = [x for x in names if LABELS.fullmatch(x) and not (lettered and len(x) == 1)]
    for j, name in enumerate(names if correct is None else ()):
        if _PREDICTIONS.fullmatch(name):
            # OpenML calls the true labels "correct".
            truth = next((repr(x) for x in [*labels, "correct"] if x in names), "COLUMN")
            advice = f"pass --truth {truth} --columns {name!r}, or --no-correct if 1 is an error"
            yield j, f"seems to hold predictions; {advice}"
    for j, name in enumerate(names if correct is None else ()):
        if marks_right_answers(name):
            advice = "pass --correct if 1 is a right answer, or --no-correct if it is an error"
            yield j, f"seems to mark right answers; {advice}" + f"; and {PICK}" * bool(labels)
    for name in () if picked else labels:
        advice = f"pass --truth {name!r} to read predictions, or " * (not correct) + PICK
        yield names.index(name), f"seems to hold true labels; {advice}"
    for j, name in enumerate(() if picked else names):
        if is_no_model(name):
            yield j, f"does not seem to be a model; {PICK}"
