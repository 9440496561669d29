# Build from the project's root: docker build -f deploy/Dockerfile -t bardo .
FROM python:3.11-slim AS build
COPY pyproject.toml constraints.txt README.md /source/
COPY proto /source/proto
COPY services /source/services
COPY clients /source/clients
RUN python -m venv /opt/bardo \
    && /opt/bardo/bin/pip install --no-cache-dir --constraint /source/constraints.txt "/source[metrics,nats]"

FROM python:3.11-slim
# A new volume takes the owner and the mode of the folder that it covers.
RUN groupadd --gid 10001 bardo \
    && useradd --uid 10001 --gid 10001 --home-dir /var/lib/bardo --shell /usr/sbin/nologin bardo \
    && install -d -o 10001 -g 10001 -m 700 /var/lib/bardo
COPY --from=build /opt/bardo /opt/bardo
ENV PATH=/opt/bardo/bin:$PATH BARDO_HOME=/var/lib/bardo
USER 10001:10001
VOLUME /var/lib/bardo
HEALTHCHECK --interval=30s --timeout=10s --start-period=1m CMD ["bardo", "status", "--line"]
CMD ["bardo", "daemon"]
