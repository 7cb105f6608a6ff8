package dev.tidemark.direct;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.classes;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;

import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import org.junit.jupiter.api.Test;

/** The rules of docs/architecture.md, checked on the compiled product. */
class ArchitectureTest {
  private static final JavaClasses PRODUCT =
      new ClassFileImporter()
          .withImportOption(ImportOption.Predefined.DO_NOT_INCLUDE_TESTS)
          .withImportOption(
              location -> !location.contains("/testing/") && !location.contains("/bench/"))
          .importPackages("dev.tidemark");

  @Test
  void noTwoPackagesDependOnEachOther() {
    slices().matching("dev.tidemark.(**)").should().beFreeOfCycles().check(PRODUCT);
  }

  @Test
  void theEngineUsesNoBeamAndNoDriver() {
    classes()
        .that()
        .resideInAPackage("dev.tidemark.engine..")
        .should()
        .onlyDependOnClassesThat()
        .resideInAnyPackage(
            "dev.tidemark.engine..",
            "dev.tidemark.spi..",
            "dev.tidemark.io",
            "dev.tidemark.state",
            "com.fasterxml.jackson..",
            "dev.failsafe..",
            "org.jspecify..",
            "java..")
        .check(PRODUCT);
    noClasses()
        .that()
        .resideInAPackage("dev.tidemark.engine..")
        .should()
        .dependOnClassesThat()
        .resideInAPackage("java.sql..")
        .check(PRODUCT);
  }

  @Test
  void nothingAboveTheSpiUsesAConnectorOrAStateStore() {
    noClasses()
        .that()
        .resideOutsideOfPackage("dev.tidemark.connectors..")
        .should()
        .dependOnClassesThat()
        .resideInAPackage("dev.tidemark.connectors..")
        .check(PRODUCT);
    noClasses()
        .that()
        .resideOutsideOfPackage("dev.tidemark.state.*")
        .should()
        .dependOnClassesThat()
        .resideInAPackage("dev.tidemark.state.*")
        .check(PRODUCT);
  }

  @Test
  void aConnectorUsesNothingAboveTheSpi() {
    noClasses()
        .that()
        .resideInAnyPackage("dev.tidemark.connectors..", "dev.tidemark.spi..")
        .should()
        .dependOnClassesThat()
        .resideInAnyPackage(
            "dev.tidemark.engine..",
            "dev.tidemark.state..",
            "dev.tidemark.sql..",
            "dev.tidemark.pipelines..",
            "dev.tidemark.project..",
            "dev.tidemark.api..",
            "dev.tidemark.cli..")
        .check(PRODUCT);
  }
}
