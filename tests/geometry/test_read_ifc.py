"""Solids that one IFC library gets wrong without saying so, against their closed forms."""

import zipfile

import numpy as np
import pytest
import trimesh

from parti.errors import PartiError
from parti.geometry.read import read_scene

FILE = r"""ISO-10303-21;
HEADER;
FILE_DESCRIPTION((''),'2;1');
FILE_NAME('','',(''),(''),'','','');
FILE_SCHEMA(('IFC4'));
ENDSEC;
DATA;
#1=IFCCARTESIANPOINT((0.,0.,0.));
#2=IFCAXIS2PLACEMENT3D(#1,$,$);
#3=IFCGEOMETRICREPRESENTATIONCONTEXT($,'Model',3,1.E-05,#2,$);
#4=IFCSIUNIT(*,.LENGTHUNIT.,$,.METRE.);
#5=IFCUNITASSIGNMENT((#4));
#6=IFCPROJECT('0000000000000000000001',$,'P',$,$,$,$,(#3),#5);
#7=IFCDIRECTION((0.,0.,1.));
#8=IFCLOCALPLACEMENT($,#2);
#9=IFCRECTANGLEPROFILEDEF(.AREA.,$,$,1.,1.);
#10=IFCEXTRUDEDAREASOLID(#9,#2,#7,1.);
#11=IFCSHAPEREPRESENTATION(#3,'Body','SweptSolid',(#10,#20));
#12=IFCPRODUCTDEFINITIONSHAPE($,$,(#11));
#13=IFCWALL('0000000000000000000002',$,'Anna''s \X2\5899\X0\; \X\E4 (1, 2)',$,$,#8,#12,$,$);
#14=IFCCARTESIANPOINT((0.,0.));
#15=IFCAXIS2PLACEMENT2D(#14,$);
SOLID
ENDSEC;
END-ISO-10303-21;
"""
EXTRUDED = "#20=IFCEXTRUDEDAREASOLID(#21,#2,#7,2.);\n#21="
ARC = (
    "IFCARBITRARYCLOSEDPROFILEDEF(.AREA.,$,#22);\n#23=IFCCARTESIANPOINTLIST2D(((-30.,0.),(0.,%s30.),(30.,0.)));\n"
    "#22=IFCINDEXEDPOLYCURVE(#23,(IFCARCINDEX((1,2,3)),IFCLINEINDEX((3,1))),$);"
)


def read(tmp_path, solid):
    (tmp_path / "a.ifc").write_text(FILE.replace("SOLID\n", solid + "\n"))
    return read_scene(tmp_path / "a.ifc")


@pytest.mark.parametrize(
    ("profile", "area"),
    [
        ("IFCELLIPSEPROFILEDEF(.AREA.,$,#15,6.,2.);", 12 * np.pi),
        ("IFCCIRCLEPROFILEDEF(.AREA.,$,#15,20.);", 400 * np.pi),
        ("IFCARBITRARYCLOSEDPROFILEDEF(.AREA.,$,#22);\n#22=IFCCIRCLE(#15,20.);", 400 * np.pi),
        (ARC % "", 450 * np.pi),
        (ARC % "-", 450 * np.pi),
    ],
)
def test_wide_curves_are_round_and_no_part_is_dropped(tmp_path, profile, area):
    scene = read(tmp_path, EXTRUDED + profile)
    (mesh,) = scene.meshes
    assert trimesh.Trimesh(mesh.vertices, mesh.faces).volume == pytest.approx(2 * area + 1, rel=0.005)
    assert (mesh.name, scene.notes) == ("Anna's 墙; ä (1, 2)", [])


def test_a_part_that_neither_library_meshes_is_reported(tmp_path):
    scene = read(tmp_path, "#20=IFCCSGSOLID(#21);\n#21=IFCRIGHTCIRCULARCONE(#2,3.,1.);")
    assert scene.notes[0].startswith("Lost parts of 1 elements: IFCWALL 'Anna")


def test_a_zip_that_unpacks_absurdly_is_refused(tmp_path):
    with zipfile.ZipFile(tmp_path / "a.ifczip", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("a.ifc", bytes(60_000_000))
    with pytest.raises(PartiError, match=r"^a\.ifczip: it would unpack"):
        read_scene(tmp_path / "a.ifczip")
