"""Standing in for a daemon on another host, so that its viewers there cost it as much as one."""
