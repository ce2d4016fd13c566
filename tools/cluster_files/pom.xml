<!-- Names one Storm artifact, so that Maven can copy it with all that it needs. -->
<project>
  <modelVersion>4.0.0</modelVersion>
  <groupId>tickerstorm</groupId>
  <artifactId>local-cluster</artifactId>
  <version>1</version>
  <dependencies>
    <dependency>
      <groupId>org.apache.storm</groupId>
      <artifactId>${storm.artifact}</artifactId>
      <version>${storm.version}</version>
    </dependency>
  </dependencies>
</project>
