from annotation.labelling.groups import GroupOptions, change_groups
from slangq.accounts.archives import refuse_if_archived
from slangq.management.base import AsJson, CollectionName, SlangqCommand
from slangq.management.operations import with_options


class Command(SlangqCommand):
    help = "List or change the groups that annotators may say they belong to."

    @with_options
    def handle(self, options: GroupOptions, collection: CollectionName, as_json: AsJson = False) -> None:
        found = self.collection(collection)
        if options.add or options.remove:
            refuse_if_archived(found)
        self.report(vars(change_groups(found, options, by=self.user)), as_json)
