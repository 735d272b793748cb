from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any

from django import forms
from django.forms import BoundField

from annotation import visibility
from evaluation.catalogue import TaskClass, all_presets, conditions_of, task_named
from evaluation.models.runs import Run
from evaluation.protocol.params import Helper, Params, Scoring
from evaluation.results import samples
from evaluation.runs.access import EVALUATORS
from evaluation.runs.requests import Request, default_settings
from evaluation.runs.uploads import uploaded
from evaluation.web.settings_fields import fields_for
from slangq.accounts.models import Collection, User
from slangq.accounts.roles import collections_for
from slangq.inference.interface import Ability
from slangq.inference.kinds import ABILITIES, KNOWN
from slangq.inference.profiles import profiles_for
from slangq.tiers import Tier

SAMPLING = ["limit", "seed", "split", "restricted"]
FILE_LAYOUT = ["columns", "gap", "encoding", "partial"]
SPEECH = ["community", "language", "definition_language"]
SHARED = [*SAMPLING, *FILE_LAYOUT, *SPEECH]


def cap_field() -> forms.FloatField:
    return forms.FloatField(
        label="Spending cap",
        required=False,
        min_value=0,
        help_text="In the currency of the models’ prices. The study pauses rather than pass it.",
    )


def ticks(choices: Sequence[tuple[Any, str]], **options: Any) -> forms.MultipleChoiceField:
    return forms.MultipleChoiceField(
        choices=choices, widget=forms.CheckboxSelectMultiple, required=False, **options
    )


class LaunchForm(forms.Form):
    """For one task or one preset. A task's own settings are the fields named "task.setting"."""

    def __init__(
        self, *, name: str, collection: Collection, user: User, like: Run | None = None, **kwargs: Any
    ) -> None:
        super().__init__(**kwargs)
        self.collection, self.user = collection, user
        self.preset = all_presets().get(name)
        defaults = (
            {part.task: part.settings for part in self.preset.parts}
            if self.preset
            else {name: like.params if like else {}}
        )
        self.tasks = [task_named(each) for each in defaults]
        self.layout: dict[str, list[str]] = {}
        self.add_models(like)
        self.add_data(like)
        shared = fields_for(Params, SAMPLING, like.params if like else {}, user)
        shared[
            "limit"
        ].help_text = "A seeded sample. Blank for each task’s own number, which for most is all."
        self.add("Sample and cost", shared | {"cap": cap_field()})
        # Where a model wrote everything, as in the example study, leaving that out would leave nothing.
        newest = next((each for each in self.releases.values() if each.collection == collection), None)
        if newest and not like and not newest.items.filter(tier=Tier.PUBLIC, is_synthetic=False).exists():
            defaults = {task: {**settings, "synthetic": True} for task, settings in defaults.items()}
        for task in self.tasks:
            names = [name for name in task.params_class.model_fields if name not in (*SHARED, task.condition)]
            own = fields_for(
                task.params_class,
                sorted(names, key=lambda name: name not in task.params_class.marked(Helper)),
                {**default_settings([collection]), **defaults[task.name]},
                user,
            )
            self.add(
                f"Settings of {task.name}", {f"{task.name}.{name}": field for name, field in own.items()}
            )
        if not self.preset and Ability.CHAT in self.tasks[0].needs:
            self.add_replies()

    def add(self, section: str, fields: Mapping[str, forms.Field]) -> None:
        self.fields |= fields
        self.layout.setdefault(section, []).extend(fields)

    def add_models(self, like: Run | None) -> None:
        needs = {ability for task in self.tasks for ability in task.needs}
        if needs:
            known = [name for name, fields in KNOWN.items() if needs & set(ABILITIES[fields["kind"]])]
            names = dict.fromkeys([*profiles_for(self.user, *needs).values_list("name", flat=True), *known])
            hint = "The site administrator can add others. A local model is downloaded on first use."
            self.add(
                "What to test",
                {
                    "models": ticks(
                        [(each, each) for each in names], initial=[like.model] if like else [], help_text=hint
                    )
                },
            )
        if not self.preset and (conditions := conditions_of(task := self.tasks[0])):
            info = task.params_class.model_fields[task.condition]
            chosen = [like.condition if like else info.default]
            self.add(
                "What to test",
                {
                    "conditions": ticks(
                        [(each, each) for each in conditions],
                        initial=chosen,
                        help_text=info.description or "",
                    )
                },
            )

    def add_data(self, like: Run | None) -> None:
        self.releases = {}
        if any(task.reads in ("release", "audit") for task in self.tasks):
            teams = collections_for(self.user, *EVALUATORS)
            found = (
                visibility.releases_for(self.user).filter(collection__in=teams).select_related("collection")
            )
            ordered = sorted(
                found, key=lambda each: (each.collection != self.collection, each.collection.name)
            )
            self.releases = {str(each.pk): each for each in ordered}
            newest = [each.pk for each in ordered[:1] if each.collection == self.collection]
            choices = [
                (pk, f"{each}{'' if each.is_published else ' (draft)'}") for pk, each in self.releases.items()
            ]
            self.add("Data", {"releases": ticks(choices, initial=[like.release_id] if like else newest)})
        earlier = like.params if like else {}
        self.add("Data", fields_for(Params, SPEECH, earlier, self.user))
        reader = next((task for task in self.tasks if task.reads == "file"), self.tasks[0])
        self.add(
            "Data" if reader.reads == "file" else "A file of your own",
            {
                "file": forms.FileField(required=False, help_text=file_help(reader)),
                "is_file_public": forms.BooleanField(
                    label="The file is public, so a remote model may receive it", required=False
                ),
                **fields_for(Params, FILE_LAYOUT, earlier, self.user),
            },
        )

    def add_replies(self) -> None:
        hint = (
            "Scored in place of a model’s. Columns: reply, and key (from the prompts) or term and sentence."
        )
        fields = {
            "replies": forms.FileField(label="File of replies", required=False, help_text=hint),
            "maker": forms.CharField(
                label="Name of the model that wrote them", required=False, max_length=200
            ),
        }
        self.add("Replies made elsewhere", fields)

    def sections(self) -> list[tuple[str, list[BoundField], bool]]:
        """Each with whether it starts open."""
        bound = {title: [self[name] for name in names] for title, names in self.layout.items()}
        return [
            (title, fields, title in ("What to test", "Data") or any(each.errors for each in fields))
            for title, fields in bound.items()
        ]

    @contextmanager
    def request(self) -> Iterator[Request]:
        values = self.cleaned_data
        settings = {name: value for name, value in values.items() if name in SHARED or "." in name}
        if settings["limit"] is None:
            del settings["limit"]
        with uploaded(values["file"], values.get("replies")) as (file, replies):
            yield Request(
                task="" if self.preset else self.tasks[0].name,
                preset=self.preset.name if self.preset else "",
                models=[values["maker"]] if replies else values.get("models", []),
                conditions=values.get("conditions", []),
                settings=settings,
                releases=[self.releases[pk] for pk in values.get("releases", [])],
                collection=self.collection,
                file=file,
                is_file_public=values["is_file_public"],
                replies=replies,
                cap=values["cap"],
            )


def file_help(task: TaskClass) -> str:
    columns = f"A table for {task.name}, with the columns {', '.join(task.columns)}."
    columns += f" It may also have {', '.join(task.optional_columns)}." if task.optional_columns else ""
    return f"{columns} Without one, slangq’s small example is used." if task.example_file else columns


class CapForm(forms.Form):
    cap = cap_field()


class RescoreForm(forms.Form):
    def __init__(self, *, run: Run, user: User, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        params = run.task_class.params_class
        self.fields = fields_for(params, params.marked(Scoring), run.params, user)
        self.initial = {name: field.initial for name, field in self.fields.items()}


class FilterForm(forms.Form):
    search = forms.CharField(required=False, max_length=200)
    term = forms.CharField(required=False, max_length=200)

    def __init__(self, *, run: Run, groups: Sequence[str], **kwargs: Any) -> None:
        super().__init__(**kwargs)
        orders = [
            (sign + name, f"{name}, {end} first")
            for name in samples.score_names(run)
            for sign, end in [("", "lowest"), ("-", "highest")]
        ]
        for name, choices in {
            "status": [("", "Any"), *((each, each) for each in run.statuses)],
            "group": [("", "Any"), *((each, each) for each in groups)],
            "sort": [("", "As stored"), ("term", "term"), *orders],
        }.items():
            self.fields[name] = forms.CharField(required=False, widget=forms.Select(choices=choices))
        if samples.wrong_answers(run):
            self.fields["wrong"] = forms.BooleanField(required=False, label="Wrong answers only")

    def wanted(self) -> samples.Filter:
        self.is_valid()
        return samples.Filter(**self.cleaned_data)
