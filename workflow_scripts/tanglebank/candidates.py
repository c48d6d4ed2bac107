"""Which edges are in question, given the data and what the user knows beforehand."""

from collections import defaultdict
from collections.abc import Collection, Sequence

from tanglebank.data import Data
from tanglebank.errors import InputError, counted, listed, require_known, suggestion
from tanglebank.methods import Method
from tanglebank.problems import Question


class Candidates:
    def __init__(self, data: Data, method: Method) -> None:
        self._data = data
        self.variables = tuple(sorted([*data.variables, *data.set_aside]))
        self.targets = self._chosen(method.targets, data.targets, "targets")
        self._strangers: dict[str, list[str]] = {}
        regulators = method.regulators and self._in_data(method.regulators, "regulators")
        self._regulators = self._chosen(regulators, data.regulators, "regulators")

        forbidden = dict.fromkeys(method.forbidden, 0.0)
        required = dict.fromkeys(method.required, 1.0)
        stated = self._usable_priors(method)
        priors = {edge: value for edge, value in stated.items() if value is not None}
        self._believed = frozenset(stated.keys() - priors.keys())
        likely = (edge for edge, probability in priors.items() if probability > 0.5)
        self.favoured = tuple(sorted(self._believed.union(likely)))
        if clashes := sorted(forbidden.keys() & required.keys()):
            raise InputError(f"These edges are both required and forbidden: {listed(clashes)}.")
        self._known: dict[str, dict[str, float]] = defaultdict(dict)
        for role, edges in (("priors", priors), ("forbidden", forbidden), ("required", required)):
            names = {name for edge in edges for name in edge}
            require_known(names, self.variables, f"`{role}` names no variable")
            for (regulator, target), probability in edges.items():
                if regulator != target:
                    self._known[target][regulator] = probability
        self._chosen([regulator for regulator, _ in required], data.regulators, "required")

    def notes(self) -> list[str]:
        """Which of the names in a list went unused, since the data lack them."""
        notes = []
        for role, names in self._strangers.items():
            shown = ", ".join(f"{name!r}{suggestion(name, self.variables)}" for name in names[:3])
            more = f" and {len(names) - 3:,} more" * (len(names) > 3)
            notes.append(
                f"`{role}` has {counted(len(names), 'name')} that the data lack, which went "
                f"unused: {shown}{more}."
            )
        return notes

    def of(self, target: str) -> list[str]:
        """The regulators whose edge into the target is neither ruled out nor required."""
        known = self._known[target]
        return [
            name for name in self._regulators if name != target and known.get(name) not in (0, 1)
        ]

    def has_any(self, target: str) -> bool:
        """Whether some edge into the target would get a score."""
        known = self._known[target]
        allowed = (name != target and known.get(name) != 0 for name in self._regulators)
        return any(allowed) or bool(self.required(target))

    def question(self, targets: Sequence[str]) -> Question:
        """A required regulator that is not among the chosen ones is a candidate nowhere else."""
        required = {(name, target): 1.0 for target in targets for name in self.required(target)}
        others = {name for name, _ in required}.difference(self._regulators)
        known = {
            (name, target): probability
            for target in targets
            for name, probability in (self._known[target] | dict.fromkeys(others, 0.0)).items()
        }
        regulators = tuple(sorted([*self._regulators, *others]))
        return Question(tuple(sorted(targets)), regulators, known | required, self._believed)

    def required(self, target: str) -> list[str]:
        known = self._known[target]
        return sorted(
            name for name in known if known[name] == 1 and name not in self._data.set_aside
        )

    def priors(self, target: str) -> dict[str, float]:
        """The prior probabilities that were given for edges into the target."""
        return self._known[target]

    def _usable_priors(self, method: Method) -> dict[tuple[str, str], float | None]:
        """Those between two variables of the data."""
        stated = {(regulator, target): value for regulator, target, value in method.edge_priors}
        if not stated:
            return {}
        names = set(self._in_data({name for edge in stated for name in edge}, "priors"))
        if usable := {edge: value for edge, value in stated.items() if names.issuperset(edge)}:
            return usable
        raise InputError(
            f"No edge in `priors` joins two variables of the data, which lack "
            f"{listed(self._strangers['priors'])}. Known: {listed(self.variables, most=30)}."
        )

    def _in_data(self, names: Collection[str], role: str) -> list[str]:
        """A list for a whole genome has names that were not measured, but some must have been.

        A name that differs from an unlisted variable in letter case alone is more likely a slip.
        """
        strangers = sorted(set(names).difference(self.variables))
        unlisted = {name.casefold() for name in set(self.variables).difference(names)}
        found = sorted(set(names).difference(strangers))
        slips = [name for name in strangers if not found or name.casefold() in unlisted]
        require_known(slips, self.variables, f"`{role}` names no variable")
        if strangers:
            self._strangers[role] = strangers
        return found

    def _chosen(self, names: Sequence[str] | None, eligible: list[str], role: str) -> list[str]:
        if names is None:
            return eligible
        require_known(set(names) - set(self._data.set_aside), eligible, f"`{role}` cannot include")
        return sorted(set(names).intersection(eligible))
