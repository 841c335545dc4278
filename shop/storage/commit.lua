-- Applies every command, or none if anything that the transaction read has changed since.
local tx = cjson.decode(ARGV[1])
local lease = tx.lease

if lease.lane and (redis.call('HGET', OWNERS, lease.lane) ~= lease.owner
    or string.match(redis.call('LINDEX', lane_key(lease.lane), 0) or '', '^%S*') ~= lease.entry) then
  return 'lost'
end

for key, digest in pairs(tx.guards) do
  if redis.sha1hex(redis.call('GET', key) or '') ~= digest then return 'conflict' end
end

for _, command in ipairs(tx.commands) do
  write(unpack(command))
end

-- An idle lane is leased straight to the process that pushed to it, which saves a trip through the poller.
local leased = {}
for index, push in ipairs(tx.pushes) do
  local lane, entry, reads = unpack(push)
  if write('RPUSH', lane_key(lane), entry) == 1 then
    redis.call('ZADD', LEASES, now + tx.lease_ms, lane)
    if tx.lease_ms > 0 then
      redis.call('HSET', OWNERS, lane, tx.owner)
      table.insert(leased, {index - 1, redis.call('MGET', unpack(reads))})
    end
  end
end

local following = false
if lease.finish then
  write('LPOP', lane_key(lease.lane))
  following = redis.call('LINDEX', lane_key(lease.lane), 0)
  if not following then
    redis.call('ZREM', LEASES, lease.lane)
    redis.call('HDEL', OWNERS, lease.lane)
  end
end

return {leased, following}
