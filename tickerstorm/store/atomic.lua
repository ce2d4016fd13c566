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

-- The steps on posts. KEYS are the shard's claims by id and by time, its counters, and then a text for each id. After
-- the step's own words, ARGV has each id followed by its words.

-- A text begins with the time of the newest post that needs it, in this many digits. An empty one marks a deletion.
local DIGITS = 16

local function needed_at(key)
  return tonumber(call('GETRANGE', key, 0, DIGITS - 1))
end

local function need_at(key, time)
  call('SETRANGE', key, 0, string.format('%016.0f', time))
end

local function put_text(key, time, text, ttl_s, deleted_ttl_s)
  local value = text == '' and '' or time .. text
  if ttl_s == '0' then
    if call('SET', key, value, 'NX') then return end
  elseif call('SET', key, value, 'NX', 'EX', ttl_s) then
    return
  end
  local needed = needed_at(key)
  if not needed then
    call('EXPIRE', key, deleted_ttl_s)
  elseif tonumber(time) > needed then
    call('SETRANGE', key, 0, time)
  end
end

-- An id has three words for its claim and three for its text. Either three may be empty.
function steps.claim()
  local known, members, rows = {}, {}, 0
  for place = 4, #KEYS do
    local id, version, member, companies, time, text, ttl_s = unpack(ARGV, 7 * place - 24, 7 * place - 18)
    if version ~= '' and call('HSETNX', KEYS[1], id, version) == 0 then
      known[#known + 1] = {id, call('HGET', KEYS[1], id)}
    else
      if version ~= '' then
        members[#members + 1], members[#members + 2], rows = '0', member, rows + companies
      end
      if time ~= '' then put_text(KEYS[place], time, text, ttl_s, ARGV[2]) end
    end
  end
  if #members > 0 then
    call('ZADD', KEYS[2], unpack(members))
    call('HINCRBY', KEYS[3], 'rows', rows)
    if ARGV[3] == '1' then call('HINCRBY', KEYS[3], 'scored', #members / 2) end
  end
  return known
end

-- An id has a time for its text, and two words for its claim.
function steps.forget()
  local rows = 0
  for place = 4, #KEYS do
    local id, time, member, companies = unpack(ARGV, 4 * place - 14, 4 * place - 11)
    local needed = time ~= '' and needed_at(KEYS[place])
    if needed and needed <= tonumber(time) then call('DEL', KEYS[place]) end
    if member ~= '' and call('ZREM', KEYS[2], member) == 1 then
      call('HDEL', KEYS[1], id)
      rows = rows + companies
    end
  end
  if rows > 0 then call('HINCRBY', KEYS[3], 'rows', -rows) end
end

-- Adds ARGV[2] to each text's time, once.
function steps.keep_texts()
  for place = 4, #KEYS do
    local needed = needed_at(KEYS[place])
    if needed and needed < tonumber(ARGV[2]) then need_at(KEYS[place], needed + ARGV[2]) end
  end
end

-- Takes ARGV[2] off each text's time, once, and removes those whose time is then no later than ARGV[3].
function steps.release_texts()
  for place = 4, #KEYS do
    local needed = needed_at(KEYS[place])
    if needed and needed % ARGV[2] <= tonumber(ARGV[3]) then
      call('DEL', KEYS[place])
    elseif needed then
      need_at(KEYS[place], needed % ARGV[2])
    end
  end
end

-- SET ends an expiry as PERSIST does, and needs no further right.
function steps.lift_expiry()
  for place = 4, #KEYS do
    local value = call('GETRANGE', KEYS[place], 0, -1)
    if value ~= '' then call('SET', KEYS[place], value) end
  end
end

-- ARGV has the times to live of a mark for a post that was seen, and for one that was not.
function steps.delete_texts()
  for place = 4, #KEYS do
    local seen = call('EXISTS', KEYS[place]) == 1 or call('HEXISTS', KEYS[1], ARGV[place]) == 1
    call('SET', KEYS[place], '', 'EX', seen and ARGV[2] or ARGV[3])
  end
end

-- Removes cells from each series in KEYS, between its two bounds in ARGV. Says whether it stopped early.
function steps.drop()
  local left = 1000
  for place, key in ipairs(KEYS) do
    local low, high = ARGV[2 * place], ARGV[2 * place + 1]
    local count = call('ZLEXCOUNT', key, low, high)
    if count > 0 then
      local first = low == '[' and 0 or call('ZLEXCOUNT', key, '-', '(' .. low:sub(2))
      call('ZREMRANGEBYRANK', key, first, first + math.min(count, left) - 1)
    end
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
