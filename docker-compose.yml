# The whole system on one machine, playing the demo. See docs/install.md.
#
#   export TICKERSTORM_SERVE_TOKEN=choose-one
#   docker compose up --build                       # on Storm, since .env names that profile
#   docker compose --profile embedded up --build    # without Storm
#
# Dashboard: http://127.0.0.1:8000    Storm's UI: http://127.0.0.1:8080    Redis: 127.0.0.1:6379
name: tickerstorm

x-health: &health
  interval: 5s
  timeout: 5s
  retries: 12
  start_period: 90s

x-healthy: &healthy
  condition: service_healthy

services:
  zookeeper:
    profiles: [storm]
    image: zookeeper:3.9
    restart: unless-stopped
    environment:
      ZOO_AUTOPURGE_PURGEINTERVAL: "1"
    volumes:
      - zookeeper-data:/data
      - zookeeper-datalog:/datalog
    healthcheck:
      <<: *health
      test: [CMD, bash, -c, "</dev/tcp/127.0.0.1/2181"]

  # Its port is not published: whoever reaches Nimbus can run code.
  nimbus:
    profiles: [storm]
    image: storm:2.8.9-jre17
    hostname: nimbus
    command: storm nimbus
    restart: unless-stopped
    depends_on:
      zookeeper: *healthy
    volumes:
      - nimbus-data:/data
    healthcheck:
      <<: *health
      test: [CMD, bash, -c, "</dev/tcp/127.0.0.1/6627"]

  supervisor:
    profiles: [storm]
    build: {context: ., target: supervisor}
    hostname: supervisor
    command: storm supervisor
    init: true
    restart: unless-stopped
    depends_on:
      nimbus: *healthy
      redis: *healthy
    # Secrets are the workers' own. A name with no value is passed on from your shell, if it is set there.
    environment:
      - TICKERSTORM_X_TOKEN
      - TICKERSTORM_WEBHOOK_URL
      - TICKERSTORM_NOTIFY_URL
    volumes:
      - supervisor-data:/data
      - supervisor-logs:/logs
    healthcheck:
      <<: *health
      test: [CMD, bash, -c, "</dev/tcp/127.0.0.1/6628"]

  ui:
    profiles: [storm]
    image: storm:2.8.9-jre17
    command: storm ui
    restart: unless-stopped
    depends_on:
      nimbus: *healthy
    ports:
      - 127.0.0.1:8080:8080
    healthcheck:
      <<: *health
      test: [CMD, bash, -c, "</dev/tcp/127.0.0.1/8080"]

  redis:
    image: redis:7-alpine
    command: redis-server --appendonly yes --maxmemory-policy noeviction
    restart: unless-stopped
    ports:
      - 127.0.0.1:6379:6379
    volumes:
      - redis-data:/data
    healthcheck:
      <<: *health
      test: [CMD-SHELL, redis-cli ping | grep -q PONG]

  # Runs once. --force replaces the topology of an earlier `up`, and the source resumes where it was.
  submit:
    profiles: [storm]
    build: {context: ., target: commands}
    command: sparse submit --config config.production.json --force
    restart: on-failure:3
    depends_on:
      supervisor: *healthy
    environment:
      - TICKERSTORM_STORE=redis://redis:6379
      - TICKERSTORM_SOURCE=${TICKERSTORM_SOURCE:-demo}
      - TICKERSTORM_MODEL
      - TICKERSTORM_WATCH
      - TICKERSTORM_FEEDS
      - TICKERSTORM_CONTACT
      - TICKERSTORM_PARALLELISM
      - TICKERSTORM_TAKE_STORE

  # The same steps in one process. The demo comes to an end, and must not then be restarted.
  engine:
    profiles: [embedded]
    build: {context: ., target: plain}
    command:
      - sh
      - -c
      - >-
        if [ "$$TICKERSTORM_SOURCE" = demo ];
        then tickerstorm demo --no-serve && exec sleep infinity;
        else exec tickerstorm run --no-serve; fi
    healthcheck:
      # The demo's heartbeat ends with its day.
      test: ["CMD-SHELL", "[ \"$$TICKERSTORM_SOURCE\" = demo ] || tickerstorm status"]
      interval: 30s
      start_period: 60s
    init: true
    restart: unless-stopped
    depends_on:
      redis: *healthy
    environment:
      - TICKERSTORM_STORE=redis://redis:6379
      - TICKERSTORM_SOURCE=${TICKERSTORM_SOURCE:-demo}
      - TICKERSTORM_MODEL
      - TICKERSTORM_WATCH
      - TICKERSTORM_FEEDS
      - TICKERSTORM_CONTACT
      - TICKERSTORM_TAKE_STORE
      - TICKERSTORM_X_TOKEN
      - TICKERSTORM_WEBHOOK_URL
      - TICKERSTORM_NOTIFY_URL

  web:
    build: {context: ., target: plain}
    command: tickerstorm serve --host 0.0.0.0 --port 8000
    restart: unless-stopped
    depends_on:
      redis: *healthy
    environment:
      - TICKERSTORM_STORE=redis://redis:6379
      - TICKERSTORM_SERVE_TOKEN=${TICKERSTORM_SERVE_TOKEN:?choose a token for the dashboard, which listens off loopback in its container}
      - TICKERSTORM_WATCH
    ports:
      - 127.0.0.1:8000:8000
    healthcheck:
      <<: *health
      test: [CMD, bash, -c, "</dev/tcp/127.0.0.1/8000"]

volumes:
  zookeeper-data:
  zookeeper-datalog:
  nimbus-data:
  supervisor-data:
  supervisor-logs:
  redis-data:
