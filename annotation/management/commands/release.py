from collections import Counter
from enum import StrEnum
from pathlib import Path
from typing import Annotated

from django_typer.management import command
from typer import Option

from annotation.releases import building, corrections, credit, differences, publishing, takedowns
from annotation.releases.adoption import start_adoption
from annotation.releases.statistics import tier_counts
from annotation.rules.gate import EXPLANATIONS
from slangq.errors import InputError
from slangq.management.base import AsJson, CollectionName, Confirmed, SlangqCommand
from slangq.management.operations import job_command, with_options
from slangq.tiers import Tier


class SharedTier(StrEnum):
    PUBLIC = "public"
    RESTRICTED = "restricted"


LISTED = "v{version}.{revision}  {status:<9} {content_hash:.12}  {public:,} public, {restricted:,} restricted"
Version = Annotated[
    int | None, Option("--release", help="A version number; by default the newest, a draft too.")
]
NamedVersion = Annotated[int, Option("--release", help="A version number.")]


class Command(SlangqCommand):
    help = "Build, import, publish and export releases."

    build = job_command("build", building.start_build)
    import_file = job_command("import", start_adoption, creates_collection=True)

    @command()
    @with_options
    def preview(
        self, collection: CollectionName, options: building.GateOptions, as_json: AsJson = False
    ) -> None:
        """Show what a release would hold now."""
        found = building.preview(
            self.collection(collection), options.policy, with_negatives=options.with_negatives
        )
        reasons = [f"{count:,} {tier}: {EXPLANATIONS[reason]}" for tier, reason, count in found.reasons]
        self.report(found.summary() if as_json else found.summary() | {"reasons": reasons}, as_json)

    @command()
    @with_options
    def publish(
        self, collection: CollectionName, options: publishing.PublicationOptions, version: Version = None
    ) -> None:
        """Give a draft its public page. It can be withdrawn, but copies cannot be recalled."""
        release = publishing.release_numbered(self.collection(collection), version)
        publishing.publish(release, options, by=self.user)
        self.stdout.write(f"Published {release} at {release.public_path}")
        if not credit.address_of(release):
            self.say("SLANGQ_PUBLIC_URL is not set, so the citation and the data card give no address.")

    @command()
    @with_options
    def correct(
        self, collection: CollectionName, options: corrections.CorrectionOptions, version: Version = None
    ) -> None:
        """Change the licence, authors, DOI or notes, as a new revision."""
        release = publishing.release_numbered(self.collection_to_change(collection), version)
        outcome = "is now" if corrections.correct(release, options, by=self.user) else "is unchanged,"
        self.stdout.write(f"{release} {outcome} at revision {release.revision}.")

    @command()
    @with_options
    def withdraw(
        self, collection: CollectionName, options: publishing.WithdrawalOptions, version: NamedVersion
    ) -> None:
        """Close a published release to all but its curators, for good."""
        release = publishing.release_numbered(self.collection(collection), version)
        publishing.withdraw(release, options, by=self.user)
        self.stdout.write(f"Withdrew {release}.")

    @command()
    def delete(self, collection: CollectionName, version: NamedVersion, yes: Confirmed = False) -> None:
        """Delete a draft. Its sentences and labels stay in the collection."""
        release = publishing.release_numbered(self.collection_to_change(collection), version)
        if not yes:
            raise InputError(f"Add --yes to delete {release}, with its {release.items.count():,} items.")
        publishing.delete_draft(release, by=self.user)
        self.stdout.write(f"Deleted the draft {release}.")

    @command()
    def export(
        self,
        collection: CollectionName,
        out: Annotated[Path, Option(help="The folder to write to.")],
        tier: Annotated[SharedTier, Option(case_sensitive=False)] = SharedTier.PUBLIC,
        version: Version = None,
        as_json: AsJson = False,
    ) -> None:
        """Write one part of a release, with its data card and task files."""
        from annotation.releases.export.bundle import export_to

        release = publishing.release_numbered(self.collection(collection), version)
        self.report(export_to(self.user, release, tier.value, out), as_json)

    @command()
    def dictionary(
        self,
        collection: CollectionName,
        out: Annotated[Path, Option(help="The HTML file to write.")],
        version: Version = None,
    ) -> None:
        """Write the public dictionary as one file, to search offline or print."""
        from annotation.releases.export.downloads import download

        if out.is_dir() or (out.exists() and out.suffix.lower() not in (".html", ".htm")):
            raise InputError(f"{out} is there already. Name a file that ends in .html.")
        release = publishing.release_numbered(self.collection(collection), version)
        with download(self.user, release, Tier.PUBLIC, "html") as file:
            out.parent.mkdir(parents=True, exist_ok=True)
            out.write_bytes(file.read())
        self.stdout.write(f"Wrote the dictionary of {release} to {out}")

    @command(name="list")
    def list_releases(self, collection: CollectionName, as_json: AsJson = False) -> None:
        """Show each version."""
        for release in self.collection(collection).releases.all():
            row = {
                "version": release.version,
                "revision": release.revision,
                "content_hash": release.content_hash,
            }
            row |= {"status": release.status, **tier_counts(release)}
            self.list_rows([row], LISTED, as_json)

    @command()
    def diff(self, older: int, newer: int, collection: CollectionName, as_json: AsJson = False) -> None:
        """Count what changed between two versions."""
        pair = [
            publishing.release_numbered(self.collection(collection), version) for version in (older, newer)
        ]
        found = {
            "items": differences.item_differences(self.user, *pair),
            "senses": differences.sense_differences(*pair),
        }
        counts = {what: Counter(each.kind for each in changes) for what, changes in found.items()}
        self.report(
            {f"{what}_{kind}": counts[what][kind] for what in counts for kind in differences.KINDS}, as_json
        )

    @command(name="take-down")
    @with_options
    def take_down(
        self, collection: CollectionName, options: takedowns.TakedownOptions, as_json: AsJson = False
    ) -> None:
        """Delete a sentence and its copies from every version, for good."""
        removal, left = takedowns.take_down_quoted(self.collection(collection), options, by=self.user)
        versions = sorted({item["version"] for item in removal.items})
        self.report(
            {
                "versions": versions,
                "downloaders": removal.downloaders,
                "anonymous_downloads": removal.anonymous_downloads,
                "near_copies_left": left,
            },
            as_json,
        )
