# docker compose up --build -d      the daemon, and a simulated Golem
# docker compose run --rm viewer    watch it; q quits
#
# The three meet through the Unix sockets in the volume, so they run as one user.

x-bardo: &bardo
  build:
    context: .
    dockerfile: deploy/Dockerfile
  # Reaps whatever an alert's command leaves behind.
  init: true
  read_only: true
  tmpfs: [/tmp]
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  logging:
    driver: local

x-client: &client
  <<: *bardo
  network_mode: none
  volumes:
    - home:/var/lib/bardo
  healthcheck:
    disable: true
  depends_on:
    daemon:
      condition: service_healthy

services:
  daemon:
    <<: *bardo
    command: [bardo, daemon, --config, /etc/bardo/config.toml]
    restart: unless-stopped
    volumes:
      - home:/var/lib/bardo
      - ./deploy/config.toml:/etc/bardo/config.toml:ro
    healthcheck:
      test: [CMD, bardo, status, --line]
      interval: 10s
      timeout: 10s
      retries: 3
      start_period: 1m

  golem:
    <<: *client
    command: [sh, -c, "bardo simulate --speed 1 | bardo emit"]
    # Each start is a new life.
    restart: unless-stopped

  viewer:
    <<: *client
    command: [bardo, watch, --bell]
    profiles: [viewer]
    stdin_open: true
    tty: true
    environment: [TERM, COLORTERM]

volumes:
  home:
