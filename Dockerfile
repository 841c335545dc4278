FROM python:3.11-slim-bookworm AS build
WORKDIR /source
COPY pyproject.toml README.md ./
COPY bot bot
COPY shop shop
RUN python -m venv /opt/frontdesk && /opt/frontdesk/bin/pip install --no-cache-dir .

FROM python:3.11-slim-bookworm
# Redis is for a container that is given no REDIS_URL. Debian keeps only its latest version, so a pin would break.
# hadolint ignore=DL3008
RUN apt-get update \
    && apt-get install --yes --no-install-recommends libfribidi0 redis-server \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --uid 10001 --no-create-home --home-dir /data frontdesk \
    && install --directory --owner frontdesk --group frontdesk --mode 700 /data
COPY --from=build /opt/frontdesk /opt/frontdesk
ENV PATH=/opt/frontdesk/bin:$PATH \
    FRONTDESK_DATA_DIR=/data \
    FRONTDESK_HOST=0.0.0.0 \
    FRONTDESK_PORT=3000
USER 10001
WORKDIR /data
VOLUME /data
EXPOSE 3000
HEALTHCHECK --interval=15s --timeout=5s --start-period=60s \
    CMD ["python", "-c", "import os, http.client as web; desk = web.HTTPConnection('127.0.0.1', int(os.environ['FRONTDESK_PORT'])); desk.request('GET', '/healthz'); raise SystemExit(desk.getresponse().status != 200)"]
ENTRYPOINT ["frontdesk"]
CMD ["run"]
