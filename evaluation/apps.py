from django.apps import AppConfig


class EvaluationConfig(AppConfig):
    name = "evaluation"

    def ready(self) -> None:
        from annotation.releases.listeners import on_withdrawal
        from evaluation.runs.withdrawals import remove_samples

        on_withdrawal(remove_samples)
