"""The full-size cases of the forces on obstacles, for validate.py."""

import load_flows


def check_loads(verdicts):
    cases = {
        "buoyancy of a sphere": (lambda fps: load_flows.buoyancy(3, 32, fps), 0.02),
        "drag of a cylinder": (lambda fps: load_flows.channel_drag(20, fps), 0.03),
        "torque on a spinning disc": (lambda fps: load_flows.spinning_torque(128, fps), 0.05),
        "added mass of a disc": (lambda fps: load_flows.added_mass(2, 128, fps), 0.08),
    }
    for name, (ratio_at, allowed) in cases.items():
        errors = [ratio_at(fps) - 1 for fps in (24, 240)]
        figures = f"{errors[0]:+.1%} at 24 fps and {errors[1]:+.1%} at 240"
        verdicts.judge(name, figures, all(abs(error) <= allowed for error in errors))
