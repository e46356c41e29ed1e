"""Serves pipelines on loopback, and prints its port. /locked/ wants the user "me" and PASSWORD.

rtsp_server.py PORT PASSWORD [PATH PIPELINE]...
"""

import sys

import gi

gi.require_version("GstRtspServer", "1.0")
from gi.repository import GLib, Gst, GstRtspServer  # noqa: E402

port, password, *mounts = sys.argv[1:]
Gst.init(None)


def token(role):
    made = GstRtspServer.RTSPToken()
    made.set_string("media.factory.role", role)
    return made


auth = GstRtspServer.RTSPAuth()
auth.set_default_token(token("anyone"))
auth.add_basic(GstRtspServer.RTSPAuth.make_basic("me", password), token("me"))
server = GstRtspServer.RTSPServer(address="127.0.0.1", service=port)
server.set_auth(auth)

for path, pipeline in zip(mounts[::2], mounts[1::2]):
    permissions = GstRtspServer.RTSPPermissions()
    locked = path.startswith("/locked/")
    for role in "me", "anyone":
        permissions.add_permission_for_role(role, "media.factory.access", True)
        permissions.add_permission_for_role(
            role, "media.factory.construct", role == "me" or not locked
        )
    factory = GstRtspServer.RTSPMediaFactory()
    factory.set_launch(f"( {pipeline} )")
    factory.set_permissions(permissions)
    factory.set_protocols(factory.get_protocols().TCP)
    server.get_mount_points().add_factory(path, factory)

assert server.attach(None)
print(server.get_bound_port(), flush=True)
GLib.MainLoop().run()
