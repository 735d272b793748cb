"""The pages on which a model helps: the prefilter, near duplicates, scenarios, and their prompts."""

from typing import Any

from django.contrib import messages
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from annotation import visibility
from annotation.assistance import prompts
from annotation.corpus import duplicates, prefilter, scenarios, statistics
from annotation.labelling.rounds import losses
from annotation.rules.prefilter import DEFAULT_VARIANT
from annotation.web.corpus.forms import PromptForm
from slangq.accounts.models import Collection, Role
from slangq.inference.profiles import profile_named, profiles_for
from slangq.web.forms import errors_on, posted
from slangq.web.operations import Context, job_button, job_page
from slangq.web.option_forms import OptionsForm, options_form
from slangq.web.views import collection_view, paginate, signed_in


def estimate_for(request: HttpRequest, collection: Collection) -> dict[str, Any]:
    """For what the form holds now, which at first is its first model."""
    user, given = signed_in(request), request.POST or request.GET
    first = {"profile": profiles_for(user, *prefilter.ABILITIES).first(), "variant": DEFAULT_VARIANT}
    form = OptionsForm(prefilter.RatingOptions, collection, user, data=given if "profile" in given else first)
    if not form.is_valid():
        return {}
    estimate = prefilter.estimate(collection, form.options, by=user)
    return {"profile": profile_named(form.options.profile, user), "estimate": estimate}


@collection_view(Role.CURATOR)
def rate(request: HttpRequest, collection: Collection) -> HttpResponse:
    form = options_form(prefilter.PrefilterOptions, request, collection)
    if form.is_valid():
        with errors_on(form):
            return redirect(prefilter.prefilter(collection, form.options, by=signed_in(request)))
    context = {"form": form, **estimate_for(request, collection)}
    if request.headers.get("HX-Request"):
        return render(request, "corpus/estimate.html", context)
    ratings = prefilter.ratings_by_value(collection)
    context |= {
        "ratings": ratings,
        "warning": prefilter.is_undiscerning(ratings) and prefilter.UNDISCERNING,
        "losses": losses.losses(collection),
        "sample_size": losses.SUGGESTED_SAMPLE,
        "runs": collection.jobs.filter(kind=prefilter.PREFILTER.name)[:5],
    }
    return render(request, "corpus/prefilter.html", context)


@require_POST
@collection_view(Role.CURATOR)
def forget_ratings(request: HttpRequest, collection: Collection) -> HttpResponse:
    messages.success(request, f"Ratings forgotten: {prefilter.forget_ratings(collection):,}.")
    return redirect("corpus:prefilter", collection.slug)


def duplicates_found(request: HttpRequest, collection: Collection) -> Context:
    found = visibility.usages_for(request.user) & duplicates.near_duplicates(collection)
    page = paginate(
        request, found.order_by("similarity", "pk").prefetch_related("sentence", "duplicate_of__sentence"), 25
    )
    shown = [each.sentence_id for usage in page for each in (usage, usage.duplicate_of)]
    visibility.log_shown(signed_in(request), shown, "the list of near duplicates")
    return {"page": page, "short_list": prefilter.usages_by_term(collection).short_list().count()}


near_duplicates = job_page(duplicates.group_near_duplicates, "corpus/duplicates.html", duplicates_found)


@require_POST
@collection_view(Role.CURATOR)
def ungroup(request: HttpRequest, collection: Collection, pk: int | None = None) -> HttpResponse:
    if pk:
        duplicates.keep_both(get_object_or_404(duplicates.near_duplicates(collection), pk=pk))
        messages.success(request, "Both are on the short list, where later runs will leave them.")
    else:
        messages.success(request, f"Usages put back: {duplicates.ungroup(collection):,}.")
    return redirect("corpus:duplicates", collection.slug)


def sources_measured(request: HttpRequest, collection: Collection) -> Context:
    measured = statistics.newest_statistics(visibility.curated_by(request.user))
    return {"measured": sorted(measured, key=lambda job: job.collection != collection)}


generate = job_page(scenarios.generate_scenarios, "corpus/scenarios.html", sources_measured)
measure = job_button(statistics.measure_sources)


@collection_view(Role.CURATOR)
def prompt_list(request: HttpRequest, collection: Collection) -> HttpResponse:
    return render(request, "corpus/prompts.html", {"prompts": prompts.current_prompts(collection).values()})


@collection_view(Role.CURATOR)
def edit_prompt(request: HttpRequest, collection: Collection, name: str) -> HttpResponse:
    if not (prompt := prompts.current_prompts(collection).get(name)):
        raise Http404("No such prompt.")
    form = posted(PromptForm, request, initial={"template": prompt.template})
    if form.is_valid():
        with errors_on(form):
            prompts.save_prompt(collection, name, form.cleaned_data["template"], by=signed_in(request))
            return redirect("corpus:prompts", collection.slug)
    versions = collection.prompts.filter(name=name).select_related("by")
    return render(request, "corpus/prompt.html", {"form": form, "prompt": prompt, "versions": versions})
