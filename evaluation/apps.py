from collections.abc import Collection

from django.apps import AppConfig

from annotation.releases.listeners import on_withdrawal


def remove_samples(sentence_ids: Collection[int], fingerprints: Collection[int]) -> None:
    # Imported on need, as it brings the tasks with it and every command passes through here.
    from evaluation.runs import withdrawals

    withdrawals.remove_samples(sentence_ids, fingerprints)


class EvaluationConfig(AppConfig):
    name = "evaluation"

    def ready(self) -> None:
        on_withdrawal(remove_samples)
