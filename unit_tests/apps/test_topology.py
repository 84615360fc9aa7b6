"""The command topology, on this machine and on descriptions of others."""

import os
import unittest
from unittest import mock

from program import ProgramTest

HAS_HWLOC = "hwloc" in os.environ["LACUNA_FEATURES"].split(",")


def hwloc_object(kind, cpus, nodes, inside="", **attributes):
    sets = {"cpuset": hex(cpus), "complete_cpuset": hex(cpus), "nodeset": hex(nodes), "complete_nodeset": hex(nodes)}
    written = " ".join(f'{name}="{value}"' for name, value in {**sets, **attributes}.items())
    return f'<object type="{kind}" {written}>{inside}</object>'


def pci_device(bus, device_class, vendor):
    device = f'pci_busid="0000:{bus:02x}:00.0" pci_type="{device_class} [{vendor}:2330] [0000:0000] a1"'
    bridge = f'bridge_type="0-1" depth="0" bridge_pci="0000:[{bus:02x}-{bus:02x}]"'
    return f'<object type="Bridge" {bridge}><object type="PCIDev" {device}/></object>'


def node_with_gpus():
    """Two sockets of two cores, each with two GPUs, a switch and the display of a management controller."""
    sockets = ""
    for socket in range(2):
        cpus, node = 0b11 << 2 * socket, 1 << socket
        inside = hwloc_object("NUMANode", cpus, node, os_index=socket, local_memory=1000)
        for cpu in (2 * socket, 2 * socket + 1):
            inside += hwloc_object("Core", 1 << cpu, node, hwloc_object("PU", 1 << cpu, node, os_index=cpu))
        devices = (("0302", "10de"), ("0680", "10de"), ("0300", "1a03"), ("0302", "10de"))
        inside += "".join(pci_device(0x80 * socket + 0x1A + k, *device) for k, device in enumerate(devices))
        sockets += hwloc_object("Package", cpus, node, inside, os_index=socket)
    machine = hwloc_object("Machine", 0xF, 0x3, sockets, allowed_cpuset="0xf", allowed_nodeset="0x3")
    return f'<?xml version="1.0" encoding="UTF-8"?>\n<topology version="2.0">\n{machine}\n</topology>\n'


class Topology(ProgramTest):
    def warnings(self, **variables):
        with mock.patch.dict(os.environ, variables):
            report = self.report("topology", "--space", "host")
        if "threads" not in report["binding"][0]:
            self.skipTest("this Kokkos runs on one thread")
        return [warning.partition(":")[0] for warning in report["warnings"]]

    @unittest.skipUnless(HAS_HWLOC, "built without HWLOC")
    def test_gpus_are_found_with_the_cpus_beside_them(self):
        self.write("node.xml", node_with_gpus())
        report = self.report("topology", "--input", "node.xml")
        self.assertEqual([report[name] for name in ("sockets", "cores")], [2, 4])
        self.assertEqual(report["numa_nodes"], [{"bytes": 1000, "cpus": "0-1"}, {"bytes": 1000, "cpus": "2-3"}])
        self.assertEqual(
            [(gpu["pci_address"][5:7], gpu["cpus"]) for gpu in report["gpus"]],
            [("1a", "0-1"), ("1d", "0-1"), ("9a", "2-3"), ("9d", "2-3")],
        )

    @unittest.skipUnless(HAS_HWLOC, "built without HWLOC")
    def test_a_synthetic_node_and_bad_ones(self):
        text = self.lacuna("topology", "--input", "package:4 l2:8(size=1048576) core:1 pu:2").stdout.decode()
        self.assertRegex(text, r"(?s)sockets +4\n.*cores +32\n.*cache l2 bytes +1048576\n.*gpus +0\n")
        self.assertEqual(self.report("topology", "--input", "core:2 pu:1")["gpus"], [])
        self.assert_refused(["topology", "--input", "missing.xml"], "'missing.xml' is neither a file nor")
        self.write("broken.xml", "<topology")
        self.assert_refused(["topology", "--input", "broken.xml"], "'broken.xml' is not XML")

    def test_unbound_and_oversubscribed_threads_are_warned_of(self):
        cpus = len(os.sched_getaffinity(0))
        many = {"OMP_NUM_THREADS": str(cpus + 1), "OMP_WAIT_POLICY": "passive"}
        self.assertIn("oversubscribed", self.warnings(**many, OMP_PROC_BIND="spread", OMP_PLACES="threads"))
        bound = self.warnings(OMP_NUM_THREADS=str(cpus), OMP_PROC_BIND="spread", OMP_PLACES="threads")
        self.assertEqual(set(bound) - {"idle cores"}, set())
        if cpus == os.cpu_count() and self.report("topology")["cores"] > 1:
            self.assertIn("unbound", self.warnings(OMP_NUM_THREADS="2", OMP_PROC_BIND="false"))


if __name__ == "__main__":
    unittest.main(verbosity=2)
