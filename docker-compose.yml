# docker compose up --build -d      the daemon, and a simulated Golem
# docker compose run --rm viewer    watch it; q quits
#
# The three meet through the Unix sockets in the volume, so they run as one user.
#
# docker compose --profile fleet up --build -d            also a fleet: see docs/fleet.md
# docker compose --profile fleet run --rm fleet-viewer    watch its two daemons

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

# NATS has no password here, so its network reaches nothing else and no port is published.
x-nats: &nats
  image: nats:2.10-alpine
  profiles: [fleet]
  networks: [fleet]
  restart: unless-stopped
  read_only: true
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  logging:
    driver: local

# Daemons and Golems wait for NATS by themselves.
x-in-fleet: &in-fleet
  <<: *bardo
  profiles: [fleet]
  networks: [fleet]
  restart: unless-stopped
  depends_on: [nats-1, nats-2, nats-3]

x-fleet-golem: &fleet-golem
  <<: *in-fleet
  healthcheck:
    disable: true

services:
  daemon:
    <<: *bardo
    command: [bardo, daemon, --config, /etc/bardo/config.toml]
    restart: unless-stopped
    volumes:
      - home:/var/lib/bardo
      - ./deploy/config.toml:/etc/bardo/config.toml:ro
    healthcheck: &answers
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

  nats-1:
    <<: *nats
    command: >-
      nats-server --name node-1 --addr nats-1 --jetstream --store_dir /data --cluster_name bardo
      --cluster nats://nats-1:6222 --routes nats://nats-2:6222,nats://nats-3:6222
    volumes: ["node-1:/data"]

  nats-2:
    <<: *nats
    command: >-
      nats-server --name node-2 --addr nats-2 --jetstream --store_dir /data --cluster_name bardo
      --cluster nats://nats-2:6222 --routes nats://nats-1:6222,nats://nats-3:6222
    volumes: ["node-2:/data"]

  nats-3:
    <<: *nats
    command: >-
      nats-server --name node-3 --addr nats-3 --jetstream --store_dir /data --cluster_name bardo
      --cluster nats://nats-3:6222 --routes nats://nats-1:6222,nats://nats-2:6222
    volumes: ["node-3:/data"]

  north:
    <<: *in-fleet
    command: bardo daemon --nats nats://nats-1,nats-2,nats-3/north
    volumes: ["north:/var/lib/bardo"]
    healthcheck: *answers

  south:
    <<: *in-fleet
    command: bardo daemon --nats nats://nats-1,nats-2,nats-3/south
    volumes: ["south:/var/lib/bardo"]
    healthcheck: *answers

  ann:
    <<: *fleet-golem
    command: >-
      sh -c "bardo simulate --speed 1 --golem ann --seed 1 |
      bardo emit --timeout 1m --connect nats://nats-1,nats-2,nats-3/north"

  bob:
    <<: *fleet-golem
    command: >-
      sh -c "bardo simulate --speed 1 --golem bob --seed 2 |
      bardo emit --timeout 1m --connect nats://nats-1,nats-2,nats-3/north"

  cyd:
    <<: *fleet-golem
    command: >-
      sh -c "bardo simulate --speed 1 --golem cyd --seed 3 |
      bardo emit --timeout 1m --connect nats://nats-1,nats-2,nats-3/south"

  dov:
    <<: *fleet-golem
    command: >-
      sh -c "bardo simulate --speed 1 --golem dov --seed 4 |
      bardo emit --timeout 1m --connect nats://nats-1,nats-2,nats-3/south"

  fleet-viewer:
    <<: *client
    command: bardo watch --bell --connect /homes/north --connect /homes/south
    profiles: [fleet-viewer]
    volumes: ["north:/homes/north", "south:/homes/south"]
    depends_on:
      north:
        condition: service_healthy
      south:
        condition: service_healthy
    stdin_open: true
    tty: true
    environment: [TERM, COLORTERM]

networks:
  fleet:
    internal: true

volumes:
  home:
  north:
  south:
  node-1:
  node-2:
  node-3:
