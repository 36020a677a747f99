"""Says which language a probe's score is for, and whether that is the sentences' own."""

from treeprobe._internal.design.plans import StudyOutline
from treeprobe._internal.findings.scores import DevScore
from treeprobe._internal.language.languages import language_name
from treeprobe._internal.running.warnings import joined


def describe_language_score(study: StudyOutline, score: DevScore | None) -> str:
    """It follows the sentence that gives the probe's dev score."""
    learnt = joined(list(map(language_name, study.probe_languages)))
    trained = f"The probe was trained on {learnt}." * bool(learnt)
    if not study.language:
        mend = " State a 'language' to see its score for yours." * bool(score and score.by_language)
        return trained + mend
    name = language_name(study.language)
    own = score.by_language.get(study.language) if score else None
    if own and own.uuas is not None:
        return (
            f"In {name}, the language of your sentences, the probe finds {own.uuas:.1%} of the "
            f"edges in a {own.split} set, and the chain finds {own.chain_uuas or 0:.1%}."
        )
    if score and study.probe_languages == [study.language]:
        return f"The probe's treebank is in {name}, as your sentences are."
    cause = trained or "The probe's treebank does not state its language."
    return f"{cause} It has no score for {name}."
