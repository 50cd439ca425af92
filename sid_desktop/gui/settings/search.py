from collections.abc import Iterable, Mapping
from functools import partial

from PySide6.QtWidgets import QComboBox, QSpinBox, QWidget

from sid_desktop.gui.jobs import run_with_progress
from sid_desktop.gui.settings.saving import adopt
from sid_desktop.gui.widgets.dialogs import Form
from sid_desktop.gui.widgets.layout import labelled
from sid_desktop.gui.widgets.text import Paragraph
from sid_desktop.gui.workspace import Workspace
from sid_desktop.settings import ADAPTATIONS, DISTANCES, LARGEST_COUNT, METHODS, SearchOptions

NAMES = {
    "distance": "Model distance",
    "full": "Full search",
    "clusters": "Speaker clusters",
    "top-c": "Top five components",
    "hmc": "HMC trees",
    "ohmc": "OHMC trees",
    "cosine": "Cosine",
    "kl": "Kullback–Leibler",
    "hellinger": "Hellinger",
    "euclidean": "Euclidean",
}
ABOUT = {
    "distance": "Keeps the people whose models lie nearest to the speech. The cosine is the default.",
    "full": "Scores everyone. It is the exact baseline, and slow in a large library.",
    "clusters": "Scores one person from each cluster, and then the members of the best clusters.",
    "top-c": "Scores everyone, but only on each frame's five best components.",
    "hmc": "Searches a tree of merged speakers for each component. Building the trees is slow.",
    "ohmc": "Searches the same kind of trees as HMC, which it builds much faster.",
}


def describe(options: SearchOptions) -> str:
    return NAMES[options.method] + (f" ({NAMES[options.distance]})" if options.method == "distance" else "")


def relevant(options: SearchOptions) -> dict[str, bool]:
    """Which options the chosen method reads."""
    method, clustered = options.method, options.method in ("clusters", "hmc", "ohmc")
    return {
        "distance": method == "distance",
        "shortlist": method != "full",
        "adaptation": method != "full" and (method, options.distance) != ("distance", "cosine"),
        "cluster_size": clustered,
        "clusters_searched": clustered,
    }


class SearchDialog(Form):
    def __init__(self, parent: QWidget, workspace: Workspace) -> None:
        super().__init__(parent, "Search method", "Save")
        self._recognizer = workspace.recognizer
        options = self._recognizer.settings.search
        self.method = choice(METHODS, options.method, NAMES)
        self.distance = choice(DISTANCES, options.distance, NAMES)
        self.shortlist = _count(options.shortlist, 0, "Adaptive")
        self.adaptation = choice(
            ADAPTATIONS, options.adaptation, {name: name.upper() for name in ADAPTATIONS}
        )
        self.cluster_size = _count(options.cluster_size, 2)
        self.clusters_searched = _count(options.clusters_searched, 0, "Automatic")
        self.about = Paragraph(role="muted")
        names = "method", *relevant(options)
        self._form = labelled({name.replace("_", " ").capitalize(): getattr(self, name) for name in names})
        intro = Paragraph(
            "How the app finds the few people worth scoring closely. The default suits most uses."
        )
        self.lay_out(intro, self._form, self.about)
        self.setMinimumWidth(520)
        self.method.currentIndexChanged.connect(self._show_relevant)
        self.distance.currentIndexChanged.connect(self._show_relevant)
        self._show_relevant()

    @property
    def options(self) -> SearchOptions:
        return SearchOptions(
            method=self.method.currentData(),
            distance=self.distance.currentData(),
            shortlist=self.shortlist.value() or None,
            adaptation=self.adaptation.currentData(),
            cluster_size=self.cluster_size.value(),
            clusters_searched=self.clusters_searched.value() or None,
        )

    def accept(self) -> None:
        save = partial(adopt, self._recognizer, search=self.options)
        run_with_progress(self, "Applying the settings", save, lambda _: Form.accept(self))

    def _show_relevant(self) -> None:
        self.about.setText(ABOUT[self.options.method])
        for name, shown in relevant(self.options).items():
            self._form.setRowVisible(getattr(self, name), shown)


def choice(values: Iterable[str], chosen: str, names: Mapping[str, str] = {}) -> QComboBox:
    box = QComboBox()
    for value in values:
        box.addItem(names.get(value, value.capitalize()), value)
    box.setCurrentIndex(max(box.findData(chosen), 0))
    return box


def _count(value: int | None, least: int, unset: str = "") -> QSpinBox:
    box = QSpinBox(minimum=least, maximum=LARGEST_COUNT)
    box.setValue(value or 0)
    box.setSpecialValueText(unset)
    return box
