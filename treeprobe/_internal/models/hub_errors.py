"""Turns each of the hub client's failures into its cause and its mend."""

from collections.abc import Iterator
from contextlib import contextmanager

from treeprobe._internal.errors import TreeprobeError

_LOG_IN = "log in with 'hf auth login' or set HF_TOKEN"


@contextmanager
def hub_errors(source: str, revision: str, place: str = "") -> Iterator[None]:
    try:
        yield
    except Exception as error:  # the client's errors share no base class
        if isinstance(error, OSError) and error.errno and not isinstance(error, ConnectionError):
            raise  # a full disk or a read-only cache, which names itself
        raise TreeprobeError(f"{place}: " * bool(place) + _mend(error, source, revision)) from error


def _mend(error: Exception, source: str, revision: str) -> str:
    from huggingface_hub import constants, errors

    # The client wraps the hub's answer in an error about its own cache.
    chain: list[BaseException] = [error]
    while cause := chain[-1].__cause__:
        chain.append(cause)

    def has(*kinds: type[BaseException]) -> bool:
        return any(isinstance(each, kinds) for each in chain)

    statuses = [e.response.status_code for e in chain if isinstance(e, errors.HfHubHTTPError)]
    if has(errors.GatedRepoError):
        return (
            f"The model {source} is gated. Accept its terms at {constants.ENDPOINT}/{source}, "
            f"then {_LOG_IN}."
        )
    if has(errors.RevisionNotFoundError):
        return (
            f"The model {source} has no revision '{revision}'. Set 'revision' to one of its "
            "commits, branches or tags, or remove it to take the newest."
        )
    if has(errors.RepositoryNotFoundError, errors.HFValidationError):
        return (
            f"There is no model named '{source}' on the hub, and no such folder. Check the "
            f"spelling of 'source', as in google-bert/bert-base-cased. If it is private, {_LOG_IN}."
        )
    if has(errors.RemoteEntryNotFoundError):
        return f"{source} lacks a file of a transformers model, such as config.json. Use another."
    if has(errors.OfflineModeIsEnabled):
        return (
            f"The model {source} is not in the cache, and HF_HUB_OFFLINE forbids the network. "
            "Unset that for one run, or give a folder as its 'source'."
        )
    if statuses:
        refused = statuses[0] in (401, 403)
        return f"The hub answered {statuses[0]} for the model {source}. " + (
            f"Check its name, or {_LOG_IN} anew." if refused else "Run again in a few minutes."
        )
    cause_text = str(chain[-1]).strip().partition("\n")[0] or type(chain[-1]).__name__
    return (
        f"The model {source} is not in the cache, and {constants.ENDPOINT} cannot be reached "
        f"({cause_text}). Check the network and any proxy, then run again; or copy the model "
        "here and give its folder as the 'source'."
    )
