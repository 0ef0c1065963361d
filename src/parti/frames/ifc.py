"""A sized frame as IFC4: one IfcMember for each bar, typed by its hollow circular profile."""

import hashlib
import uuid
from itertools import count
from typing import Any

import ifcopenshell
import ifcopenshell.guid
import numpy as np

from parti.frames import tubes
from parti.frames.arrays import norm, spans
from parti.frames.cut_list import marks
from parti.frames.frame import LAYERS
from parti.frames.sizing import Structure

_KINDS = ("CHORD", "CHORD", "BRACE", "STRUT")  # by layer
_UNITS = (
    ("LENGTHUNIT", None, "METRE"),
    ("PLANEANGLEUNIT", None, "RADIAN"),
    ("MASSUNIT", "KILO", "GRAM"),
    ("FORCEUNIT", "KILO", "NEWTON"),
)


def write_ifc(structure: Structure) -> bytes:
    """The same frame always gives the same bytes, identifiers included."""
    model = _Model(hashlib.sha256(structure.frame.joints.tobytes() + structure.sizes.tobytes()).hexdigest())
    frame, new, rooted = structure.frame, model.new, model.rooted
    directions = spans(frame.joints, frame.ends) / structure.lengths[:, None]
    sideways = np.cross(directions, np.eye(3)[np.abs(directions).argmin(axis=1)])
    sideways /= norm(sideways)[:, None]
    steel = new("IfcMaterial", "S355", None, "steel")
    members, labels, masses = [], marks(structure), structure.masses
    for size, layer in np.unique(np.column_stack([structure.sizes, frame.layers]), axis=0).tolist():
        name = tubes.NAMES[size]
        radius, wall = float(tubes.DIAMETERS[size]) / 2, float(tubes.WALLS[size])
        profile = new("IfcCircleHollowProfileDef", "AREA", name, None, radius, wall)
        alike = []
        for bar in np.flatnonzero((structure.sizes == size) & (frame.layers == layer)).tolist():
            length, start = float(structure.lengths[bar]), frame.joints[frame.ends[bar, 0]]
            member = rooted(
                "IfcMember",
                Name=f"Bar {bar}",
                Description=LAYERS[layer],
                Tag=f"M{labels[bar] + 1}",
                ObjectPlacement=model.placement(
                    start.tolist(), directions[bar].tolist(), sideways[bar].tolist()
                ),
                Representation=model.extrusion(profile, length),
            )
            model.describe(member, length, masses[bar], structure.forces[bar], structure.utilisation[bar])
            alike.append(member)
        kind = rooted("IfcMemberType", Name=f"{name} {LAYERS[layer]}", PredefinedType=_KINDS[layer])
        rooted("IfcRelDefinesByType", RelatedObjects=alike, RelatingType=kind)
        section = new(
            "IfcMaterialProfileSet", name, None, [new("IfcMaterialProfile", name, None, steel, profile)]
        )
        rooted("IfcRelAssociatesMaterial", RelatedObjects=[kind], RelatingMaterial=section)
        usage = new("IfcMaterialProfileSetUsage", section, 5)  # the axis is at the profile's centre
        rooted("IfcRelAssociatesMaterial", RelatedObjects=alike, RelatingMaterial=usage)
        members += alike
    rooted("IfcRelContainedInSpatialStructure", RelatedElements=members, RelatingStructure=model.storey)
    return str(model.file.to_string()).encode()


class _Model:
    """A project with one site, building and storey, all at the origin."""

    def __init__(self, digest: str) -> None:
        self.file: Any = ifcopenshell.file(schema="IFC4")
        self.new = self.file.create_entity
        self._digest, self._numbers = digest, count()
        header = self.file.header
        header.file_description.description = ["ViewDefinition [DesignTransferView]"]
        header.file_name.time_stamp, header.file_name.originating_system = "2000-01-01T00:00:00", "Parti"
        self._start = self.new("IfcCartesianPoint", (0.0, 0.0, 0.0))
        self._origin = self.new("IfcAxis2Placement3D", self._start)
        self._up = self.new("IfcDirection", (0.0, 0.0, 1.0))
        context = self.new("IfcGeometricRepresentationContext", None, "Model", 3, 1e-5, self._origin)
        self._body, self._axis = (
            self.new(
                "IfcGeometricRepresentationSubContext", name, "Model", ParentContext=context, TargetView=view
            )
            for name, view in (("Body", "MODEL_VIEW"), ("Axis", "GRAPH_VIEW"))
        )
        units = [
            self.new("IfcSIUnit", UnitType=kind, Prefix=prefix, Name=name) for kind, prefix, name in _UNITS
        ]
        assigned = self.new("IfcUnitAssignment", units)
        whole = self.rooted(
            "IfcProject", Name="Space frame", RepresentationContexts=[context], UnitsInContext=assigned
        )
        self._place = None
        for kind, name in (("IfcSite", "Site"), ("IfcBuilding", "Building"), ("IfcBuildingStorey", "Ground")):
            self._place = self.new("IfcLocalPlacement", self._place, self._origin)
            part = self.rooted(kind, Name=name, ObjectPlacement=self._place)
            self.rooted("IfcRelAggregates", RelatingObject=whole, RelatedObjects=[part])
            whole = part
        self.storey = whole

    def rooted(self, kind: str, **attributes: Any) -> Any:
        identity = uuid.uuid5(uuid.NAMESPACE_OID, f"{self._digest} {next(self._numbers)}")
        return self.new(kind, ifcopenshell.guid.compress(identity.hex), **attributes)

    def placement(self, start: list[float], along: list[float], sideways: list[float]) -> Any:
        axes = (
            self.new("IfcCartesianPoint", start),
            *(self.new("IfcDirection", v) for v in (along, sideways)),
        )
        return self.new("IfcLocalPlacement", self._place, self.new("IfcAxis2Placement3D", *axes))

    def extrusion(self, profile: Any, length: float) -> Any:
        solid = self.new("IfcExtrudedAreaSolid", profile, self._origin, self._up, length)
        line = self.new("IfcPolyline", [self._start, self.new("IfcCartesianPoint", (0.0, 0.0, length))])
        shapes = [
            self.new("IfcShapeRepresentation", self._body, "Body", "SweptSolid", [solid]),
            self.new("IfcShapeRepresentation", self._axis, "Axis", "Curve3D", [line]),
        ]
        return self.new("IfcProductDefinitionShape", None, None, shapes)

    def describe(self, member: Any, length: float, mass: float, force: float, utilisation: float) -> None:
        quantities = [
            self.new("IfcQuantityLength", "Length", LengthValue=length),
            self.new("IfcQuantityWeight", "NetWeight", WeightValue=float(mass)),
        ]
        results = [
            self.new("IfcPropertySingleValue", name, None, self.new(kind, round(float(value), 3)))
            for name, kind, value in (
                ("AxialForce", "IfcForceMeasure", force / 1000),
                ("Utilisation", "IfcRatioMeasure", utilisation),
            )
        ]
        for definition in (
            self.rooted("IfcElementQuantity", Name="Qto_MemberBaseQuantities", Quantities=quantities),
            self.rooted("IfcPropertySet", Name="Parti_Analysis", HasProperties=results),
        ):
            self.rooted(
                "IfcRelDefinesByProperties", RelatedObjects=[member], RelatingPropertyDefinition=definition
            )
