-- Renews this process's leases, turns due timers into lane entries, and takes lanes that nobody holds.
local poll = cjson.decode(ARGV[1])

local renewed = {}
for index, lease in ipairs(poll.renew) do
  local lane, owner = lease[1], lease[2]
  if redis.call('HGET', OWNERS, lane) == owner then
    redis.call('ZADD', LEASES, now + poll.lease_ms, lane)
    table.insert(renewed, index - 1)
  end
end

for _, timer in ipairs(redis.call('ZRANGEBYSCORE', TIMERS, '-inf', poll.shop_time, 'LIMIT', 0, poll.most)) do
  -- A timer's name is its entry, less the id that makes each entry unique.
  write('ZREM', TIMERS, timer)
  write('RPUSH', lane_key(timer), poll.owner .. ' ' .. timer)
  redis.call('ZADD', LEASES, 'NX', now, timer)
end

local leased = {}
for _, lane in ipairs(redis.call('ZRANGEBYSCORE', LEASES, '-inf', now, 'LIMIT', 0, poll.most)) do
  local entry = redis.call('LINDEX', lane_key(lane), 0)
  if entry then
    redis.call('ZADD', LEASES, now + poll.lease_ms, lane)
    redis.call('HSET', OWNERS, lane, poll.owner)
    table.insert(leased, {lane, entry})
  else
    -- Someone has deleted the lane.
    redis.call('ZREM', LEASES, lane)
    redis.call('HDEL', OWNERS, lane)
  end
end
return {leased, renewed}
