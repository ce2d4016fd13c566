<configuration shutdownHook="disable">
  <properties>
    <property name="file">${sys:storm.log.dir}/${sys:logfile.name}</property>
  </properties>
  <appenders>
    <RollingFile name="file" fileName="${file}" filePattern="${file}.%i">
      <PatternLayout pattern="%d %p %c{1.} %msg%n"/>
      <SizeBasedTriggeringPolicy size="20 MB"/>
    </RollingFile>
  </appenders>
  <loggers>
    <logger name="org.apache.storm.shade" level="warn"/>
    <root level="info"><appender-ref ref="file"/></root>
  </loggers>
</configuration>
