-- The steps that Redis must take as one. ARGV[1] names the step, and the rest are its own. Every key that a step touches
-- is declared, and all are in one slot of a Cluster.
local call = redis.call
local steps = {}

-- A list of commands, from ARGV[first] up to ARGV[last], is each one's number of words followed by those words.
local function run(first, last)
  while first <= last do
    local words = tonumber(ARGV[first])
    call(unpack(ARGV, first + 1, first + words))
    first = first + words + 1
  end
end

-- Redis undoes nothing when a script fails, so the rights to a list are checked before any of it is run.
local function denied(first, last)
  local allowed = {}
  while redis.acl_check_cmd and first <= last do
    local words, name = tonumber(ARGV[first]), ARGV[first + 1]
    if not allowed[name] then
      if not redis.acl_check_cmd(unpack(ARGV, first + 1, first + words)) then
        return redis.error_reply('NOPERM this user may not ' .. name .. ' ' .. ARGV[first + 2])
      end
      allowed[name] = name ~= 'PUBLISH'
    end
    first = first + words + 1
  end
end

function steps.check()
  return denied(2, #ARGV) or 1
end

function steps.run()
  return denied(2, #ARGV) or run(2, #ARGV) or 1
end

-- The first ARGV[3] keys are hashes, and as many values follow. Runs the commands if the field ARGV[2] of each hash has
-- its value. An empty value stands for a missing field.
function steps.run_if()
  local hashes = tonumber(ARGV[3])
  for place = 1, hashes do
    if (call('HGET', KEYS[place], ARGV[2]) or '') ~= ARGV[3 + place] then return 0 end
  end
  return denied(4 + hashes, #ARGV) or run(4 + hashes, #ARGV) or 1
end

-- KEYS[1] is a hash. Runs the commands if its field ARGV[2] is below ARGV[3], and gives what the field was.
function steps.run_if_later()
  local before = tonumber(call('HGET', KEYS[1], ARGV[2])) or 0
  if before >= tonumber(ARGV[3]) then return before end
  local refusal = denied(4, #ARGV)
  if refusal then return refusal end
  call('HSET', KEYS[1], ARGV[2], ARGV[3])
  run(4, #ARGV)
  return before
end

-- KEYS[1] holds the used tokens, by their time.
function steps.once()
  local token, now = ARGV[2], ARGV[3]
  local refusal = denied(4, #ARGV)
  if refusal then return refusal end
  if call('ZADD', KEYS[1], 'NX', now, token) == 0 then return 0 end
  run(4, #ARGV)
  return 1
end

function steps.forget_tokens()
  local excess = math.min(call('ZCARD', KEYS[1]) - ARGV[2], call('ZCOUNT', KEYS[1], '-inf', ARGV[3]), 1000)
  if excess > 0 then call('ZREMRANGEBYRANK', KEYS[1], 0, excess - 1) end
end

function steps.observe()
  local header, hours = KEYS[1], KEYS[2]
  if call('EXISTS', header) == 0 then return end
  local known_ms, late = tonumber(call('HGET', header, 'newest_ms')) or 0, false
  for at = 3, #ARGV do
    if call('ZADD', hours, ARGV[at], ARGV[at]) == 1 then
      call('HINCRBY', header, 'hours', 1)
      late = late or tonumber(ARGV[at]) < math.floor(known_ms / 3600000)
    end
  end
  if late then call('HINCRBY', header, 'revision', 1) end
  if tonumber(ARGV[2]) > known_ms then call('HSET', header, 'newest_ms', ARGV[2]) end
end

-- A text begins with the time of the newest post that needs it, in this many digits. An empty one marks a deletion.
local DIGITS = 16

-- KEYS are the shard's claims by id and by time, its counters, and then the texts. ARGV has three words for each text,
-- and then four for each claim.
function steps.claim()
  local deleted_ttl_s, counted, at = ARGV[2], ARGV[3] == '1', 4
  for place = 4, #KEYS do
    local key, time, text, ttl_s = KEYS[place], ARGV[at], ARGV[at + 1], ARGV[at + 2]
    if not call('SET', key, text == '' and '' or time .. text, 'NX', 'EX', ttl_s) then
      local needed = call('GETRANGE', key, 0, DIGITS - 1)
      if needed == '' then
        call('EXPIRE', key, deleted_ttl_s)
      elseif tonumber(time) > (tonumber(needed) or 0) then
        call('SETRANGE', key, 0, time)
      end
    end
    at = at + 3
  end
  local known, posts, rows = {}, 0, 0
  for at = at, #ARGV, 4 do
    if call('HSETNX', KEYS[1], ARGV[at], ARGV[at + 1]) == 1 then
      call('ZADD', KEYS[2], 0, ARGV[at + 2])
      posts, rows = posts + 1, rows + ARGV[at + 3]
    else
      known[#known + 1] = {ARGV[at], call('HGET', KEYS[1], ARGV[at])}
    end
  end
  if posts > 0 then
    call('HINCRBY', KEYS[3], 'rows', rows)
    if counted then call('HINCRBY', KEYS[3], 'scored', posts) end
  end
  return known
end

-- The same keys. ARGV has a time for each text, and then three words for each claim.
function steps.forget()
  for place = 4, #KEYS do
    local needed = tonumber(call('GETRANGE', KEYS[place], 0, DIGITS - 1))
    if needed and needed <= tonumber(ARGV[place - 2]) then call('DEL', KEYS[place]) end
  end
  local rows = 0
  for at = #KEYS - 1, #ARGV, 3 do
    if call('ZREM', KEYS[2], ARGV[at + 1]) == 1 then
      call('HDEL', KEYS[1], ARGV[at])
      rows = rows + ARGV[at + 2]
    end
  end
  if rows > 0 then call('HINCRBY', KEYS[3], 'rows', -rows) end
end

-- KEYS are texts, to whose time ARGV[2] is added once.
function steps.keep_texts()
  for _, key in ipairs(KEYS) do
    local needed = tonumber(call('GETRANGE', key, 0, DIGITS - 1))
    if needed and needed < tonumber(ARGV[2]) then call('SETRANGE', key, 0, string.format('%016.0f', needed + ARGV[2])) end
  end
end

-- KEYS are the shard's claims by id, and then the texts. ARGV has two times to live, and then the texts' ids.
function steps.delete_texts()
  for place = 2, #KEYS do
    local seen = call('EXISTS', KEYS[place]) == 1 or call('HEXISTS', KEYS[1], ARGV[place + 2]) == 1
    call('SET', KEYS[place], '', 'EX', seen and ARGV[2] or ARGV[3])
  end
end

-- Removes cells from the start of each series in KEYS, up to its bound in ARGV. Says whether it stopped early.
function steps.drop()
  local left = 1000
  for place, key in ipairs(KEYS) do
    local count = call('ZLEXCOUNT', key, '-', ARGV[place + 1])
    if count > 0 then call('ZREMRANGEBYRANK', key, 0, math.min(count, left) - 1) end
    left = left - count
    if left <= 0 then return 1 end
  end
  return 0
end

function steps.unrank()
  local stale = call('ZRANGEBYSCORE', KEYS[2], '-inf', ARGV[2], 'LIMIT', 0, 1000)
  if #stale > 0 then
    call('ZREM', KEYS[1], unpack(stale))
    call('ZREM', KEYS[2], unpack(stale))
  end
  return #stale
end

return steps[ARGV[1]]()
