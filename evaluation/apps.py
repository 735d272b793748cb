from collections.abc import Collection

from django.apps import AppConfig

from annotation.releases.listeners import on_withdrawal


def follow_withdrawal(sentence_ids: Collection[int], fingerprints: Collection[int]) -> None:
    # Imported on need, as they bring the tasks with them and every command passes through here.
    from evaluation.pretraining import checkpoints
    from evaluation.runs import withdrawals

    withdrawals.remove_samples(sentence_ids, fingerprints)
    checkpoints.hold_back(sentence_ids)


class EvaluationConfig(AppConfig):
    name = "evaluation"

    def ready(self) -> None:
        on_withdrawal(follow_withdrawal)
