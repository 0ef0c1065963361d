"""Which IFC classes are not material."""

import re
from functools import lru_cache

NOT_MATERIAL = {
    "spaces": "IFCSPACE$|IFCSPATIALZONE|IFCEXTERNALSPATIAL",
    "openings": "IFCOPENING|IFCVOIDINGFEATURE|IFCEARTHWORKSCUT|IFC.*EDGEFEATURE",
    "terrain or planting": "IFC(SITE|GEOGRAPHIC|GEOMODEL|GEOSLICE|GEOTECH|BOREHOLE|EARTHWORKS)",
    "annotations": "IFCANNOTATION|IFCGRID|IFCVIRTUAL|IFCALIGNMENT|IFCREFERENT|IFCSTRUCTURAL|IFC.*PORT$",
    "storey or building outlines": "IFCBUILDING$|IFCBUILDINGSTOREY",
}


@lru_cache(maxsize=2048)
def why_not_material(kind: str) -> str:
    """What the elements of a class are, if they are not material; else nothing."""
    return next((reason for reason, pattern in NOT_MATERIAL.items() if re.match(pattern, kind.upper())), "")
